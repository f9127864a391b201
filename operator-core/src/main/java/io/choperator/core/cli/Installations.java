package io.choperator.core.cli;

import io.choperator.core.kube.InstallationKind;
import io.choperator.core.kube.KubeObject;
import io.choperator.core.kube.ResourceType;
import io.choperator.core.spec.InvalidSpecException;
import io.choperator.core.spec.Problem;
import io.choperator.core.spec.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Picks the installations out of manifests, and refuses the near misses that would otherwise be skipped in silence. */
final class Installations {
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([-a-z0-9.]*[a-z0-9])?");
    private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
    private static final List<String> TOP_LEVEL = List.of("apiVersion", "kind", "metadata", "spec", "status");

    private Installations() {}

    /** Whether the object is of this kind. Throws InvalidSpecException if it is meant to be and cannot be applied. */
    static boolean isOf(InstallationKind kind, KubeObject object) {
        ResourceType type = kind.type();
        if (Spelling.closest(object.kind(), List.of(type.kind())).isEmpty()) {
            return false;
        }
        if (!object.kind().equals(type.kind())) {
            throw new InvalidSpecException(
                    "kind", "unknown kind " + object.kind() + "; did you mean " + type.kind() + "?");
        }
        if (!object.is(type)) {
            throw new InvalidSpecException("apiVersion", "must be " + type.apiVersion() + " for a " + type.kind());
        }
        for (String field : object.json().propertyNames()) {
            Optional<String> meant = Spelling.closest(field, TOP_LEVEL)
                    .filter(known -> !object.json().has(known));
            if (meant.isPresent()) {
                throw new InvalidSpecException(field, "unknown field; did you mean " + meant.get() + "?");
            }
        }
        if (!NAME.matcher(object.name()).matches()) {
            throw new InvalidSpecException("metadata.name", "must be a name of lower-case letters, digits and -");
        }
        if (!isNamespace(object.namespace())) {
            throw new InvalidSpecException("metadata.namespace", "must be 1 to 63 lower-case letters, digits and -");
        }
        return true;
    }

    /** Top-level fields that the API server would drop, mostly parts of the spec that lost their indentation. */
    static List<Problem> strayFields(KubeObject object) {
        return object.json().propertyNames().stream()
                .filter(field -> !TOP_LEVEL.contains(field))
                .map(field -> new Problem(field, "unknown field, ignored; does it belong under spec?"))
                .toList();
    }

    static boolean isNamespace(String name) {
        return NAMESPACE.matcher(name).matches();
    }
}
