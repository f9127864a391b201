package io.choperator.core.metrics;

import io.choperator.core.kube.Json;
import io.choperator.core.kube.KubeObject;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The labels that every series of a resource carries: its name, its namespace, and its own labels and annotations. */
public final class ResourceLabels {
    private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
    /** Longer values are documents that deployment tools keep, and would be repeated in every sample. */
    private static final int MAX_VALUE_LENGTH = 256;
    /** Prometheus gives these a meaning of its own. */
    private static final Set<String> RESERVED = Set.of("le", "quantile");

    private ResourceLabels() {}

    /**
     * Valid label names with their unescaped values. A key that is reserved, or that cannot start a name, gets the
     * prefix {@code label_}. Of keys that come to the same name, the later ones get {@code _2}, {@code _3} and so on.
     *
     * @param nameLabel the label that holds the resource's name
     * @param excluded keys to leave out, as written on the resource or as label names
     * @param taken the names that the caller adds to some of its series
     */
    public static Map<String, String> of(
            KubeObject resource, String nameLabel, Collection<String> excluded, Set<String> taken) {
        Map<String, String> labels = new LinkedHashMap<>();
        labels.put(nameLabel, resource.name());
        labels.put("namespace", resource.namespace());
        Set<String> reserved = new HashSet<>(RESERVED);
        reserved.addAll(taken);
        reserved.addAll(labels.keySet());
        for (String section : List.of("labels", "annotations")) {
            new TreeMap<>(Json.strings(resource.metadata().path(section))).forEach((key, value) -> {
                String name = Labels.validName(key);
                if (key.equals(LAST_APPLIED)
                        || excluded.contains(key)
                        || excluded.contains(name)
                        || value.length() > MAX_VALUE_LENGTH) {
                    return;
                }
                boolean usable = !name.isEmpty() && Character.isLetter(name.charAt(0)) && !reserved.contains(name);
                String base = usable ? name : "label_" + name;
                String free = base;
                for (int n = 2; labels.containsKey(free) || reserved.contains(free); n++) {
                    free = base + "_" + n;
                }
                labels.put(free, value);
            });
        }
        return labels;
    }
}
