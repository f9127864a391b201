package io.choperator.core.spec;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A map with keys like {@code a/b/c}, in the order of its keys. It never changes, so hosts can share one. */
public record Settings(SortedMap<String, Setting> entries) {
    public static final Settings NONE = new Settings(Collections.emptySortedMap());

    public static Settings read(JsonNode map, String path, Problems problems) {
        SortedMap<String, Setting> entries = new TreeMap<>();
        for (Map.Entry<String, JsonNode> entry : map.properties()) {
            String field = path + "." + entry.getKey();
            value(entry.getValue(), field, problems).ifPresent(value -> entries.put(plainKey(entry.getKey()), value));
        }
        return entries.isEmpty() ? NONE : new Settings(entries);
    }

    /** A key without repeated or outer slashes. */
    public static String plainKey(String key) {
        return Arrays.stream(key.split("/")).filter(part -> !part.isEmpty()).collect(Collectors.joining("/"));
    }

    private static Optional<Setting> value(JsonNode value, String path, Problems problems) {
        if (value.isObject()) {
            Optional<SecretRef> secret = SecretRef.of(value);
            if (secret.isEmpty() && value.has("valueFrom")) {
                problems.error(path, "valueFrom needs secretKeyRef with a name and a key");
            } else if (secret.isEmpty()) {
                problems.warn(path, "is ignored: write nested elements as keys with slashes, such as a/b");
            }
            return secret.map(ref -> new Setting(path, List.of(), ref));
        }
        List<String> values = new ArrayList<>();
        for (JsonNode item : value.isArray() ? value : List.of(value)) {
            if (item.isObject() || item.isArray()) {
                problems.warn(path, "items that are lists or maps are ignored");
            } else if (!item.isNull()) {
                values.add(FieldReader.scalar(item));
            }
        }
        return values.isEmpty() ? Optional.empty() : Optional.of(new Setting(path, List.copyOf(values), null));
    }

    /** These settings, with those of the other on top. */
    public Settings overriddenBy(Settings other) {
        if (other.entries.isEmpty() || entries.isEmpty()) {
            return entries.isEmpty() ? other : this;
        }
        SortedMap<String, Setting> merged = new TreeMap<>(entries);
        merged.putAll(other.entries);
        return new Settings(merged);
    }

    public Settings where(Predicate<String> key) {
        SortedMap<String, Setting> kept = new TreeMap<>(entries);
        kept.keySet().removeIf(key.negate());
        return new Settings(kept);
    }

    /** These settings with a change made to every key and every literal value. */
    public Settings map(UnaryOperator<String> keys, UnaryOperator<String> values) {
        SortedMap<String, Setting> changed = new TreeMap<>();
        entries.forEach((key, setting) -> changed.put(
                keys.apply(key),
                new Setting(
                        setting.path(), setting.values().stream().map(values).toList(), setting.secret())));
        return new Settings(changed);
    }

    /** The literal value of a key; empty if there is none. */
    public String text(String key) {
        Setting setting = entries.get(key);
        return setting == null ? "" : setting.text();
    }

    /** The value of a key as a port; 0 if it is anything else. */
    public int port(String key) {
        String text = text(key).strip();
        return !text.isEmpty() && text.matches("\\d{1,5}") && Integer.parseInt(text) <= 65_535
                ? Integer.parseInt(text)
                : 0;
    }
}
