package io.choperator.core.spec;

/**
 * Something wrong with a resource. The message says how to fix it and never holds a secret.
 *
 * @param path the field, such as {@code spec.configuration.clusters[0].name}
 */
public record Problem(String path, String message) {
    @Override
    public String toString() {
        return path + ": " + message;
    }
}
