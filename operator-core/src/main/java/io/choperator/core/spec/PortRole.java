package io.choperator.core.spec;

/**
 * A port that a host may have.
 *
 * @param name its name in containers and Services
 * @param field the host's field that sets it
 * @param setting the server setting that sets it
 */
public record PortRole(String name, String field, String setting, int standard, When byDefault) {
    /** When a host has the port without asking for it. */
    public enum When {
        ALWAYS,
        INSECURE,
        SECURE
    }
}
