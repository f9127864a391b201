package io.choperator.core.kube;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A kind of installation and the labels that mark its objects.
 *
 * @param shortName the label that names the installation, and the prefix of its objects' names
 */
public record InstallationKind(ResourceType type, String shortName) {
    private static final int LABEL_LIMIT = 63;

    /** The full key of one of this kind's labels, such as {@code shard}. */
    public String label(String name) {
        return type.group() + "/" + name;
    }

    /** The labels that every object of the installation carries. */
    public Map<String, String> labelsOf(ObjectKey installation) {
        Map<String, String> labels = new LinkedHashMap<>();
        labels.put(label("namespace"), labelValue(installation.namespace()));
        labels.put(label("app"), "chop");
        labels.put(label(shortName), labelValue(installation.name()));
        return labels;
    }

    public String selectorOf(ObjectKey installation) {
        return labelsOf(installation).entrySet().stream()
                .map(label -> label.getKey() + "=" + label.getValue())
                .collect(Collectors.joining(","));
    }

    /** Cuts text to a label's length and strips the punctuation that may not stand at its ends. */
    public static String labelValue(String text) {
        return text.substring(0, Math.min(text.length(), LABEL_LIMIT)).replaceAll("^[-_.]+|[-_.]+$", "");
    }
}
