package io.choperator.core.spec;

import io.choperator.core.kube.Json;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The names in a level's {@code templates} block, with those that it inherits. */
record TemplateRefs(Map<String, Ref> byKey) {
    static final TemplateRefs NONE = new TemplateRefs(Map.of());
    static final String DATA = "dataVolumeClaimTemplate";

    record Ref(String name, String path) {}

    /** The refs of a level below this one. */
    TemplateRefs inheritedBy(JsonNode level, String path) {
        if (level.path("templates").isEmpty()) {
            return this;
        }
        Map<String, Ref> merged = new HashMap<>(byKey);
        Json.strings(level.path("templates"))
                .forEach((key, name) -> merged.put(key, new Ref(name, path + ".templates." + key)));
        Ref oldSpelling = merged.get("volumeClaimTemplate");
        if (oldSpelling != null) {
            merged.putIfAbsent(DATA, oldSpelling);
        }
        return new TemplateRefs(merged);
    }

    TemplateRefs filledFrom(TemplateRefs fallback) {
        Map<String, Ref> merged = new HashMap<>(fallback.byKey);
        merged.putAll(byKey);
        return new TemplateRefs(merged);
    }
}
