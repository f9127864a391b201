package io.choperator.core.spec;

import io.choperator.core.kube.Json;
import tools.jackson.databind.JsonNode;

/** An entry of {@code spec.templates}. {@link #NONE} has no fields, so it reads like one that sets nothing. */
public record Template(String name, String path, JsonNode json) {
    public static final Template NONE = new Template("", "spec.templates", Json.NODES.missingNode());

    public boolean present() {
        return !json.isMissingNode();
    }

    public JsonNode spec() {
        return json.path("spec");
    }

    public JsonNode metadata() {
        return json.path("metadata");
    }
}
