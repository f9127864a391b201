package io.choperator.core.kube;

import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A Kubernetes object as a JSON tree. Trees are shared between threads: change only a copy, with {@link #edit}. */
public record KubeObject(ObjectNode json) {
    /** A new object that has only its identity. Its maker may fill in the tree before sharing it. */
    public static KubeObject of(ResourceType type, String namespace, String name) {
        ObjectNode json = Json.object().put("apiVersion", type.apiVersion()).put("kind", type.kind());
        json.putObject("metadata").put("name", name).put("namespace", namespace);
        return new KubeObject(json);
    }

    public KubeObject edit(Consumer<ObjectNode> change) {
        ObjectNode copy = json.deepCopy();
        change.accept(copy);
        return new KubeObject(copy);
    }

    public ResourceType type() {
        return ResourceType.of(Json.text(json.path("apiVersion")), kind());
    }

    public String kind() {
        return Json.text(json.path("kind"));
    }

    public boolean is(ResourceType type) {
        return kind().equals(type.kind()) && Json.text(json.path("apiVersion")).equals(type.apiVersion());
    }

    public JsonNode metadata() {
        return json.path("metadata");
    }

    public JsonNode spec() {
        return json.path("spec");
    }

    public JsonNode status() {
        return json.path("status");
    }

    public String name() {
        return Json.text(metadata().path("name"));
    }

    public String namespace() {
        return Json.text(metadata().path("namespace"));
    }

    public ObjectKey key() {
        return new ObjectKey(namespace(), name());
    }

    public String uid() {
        return Json.text(metadata().path("uid"));
    }

    public String resourceVersion() {
        return Json.text(metadata().path("resourceVersion"));
    }

    public long generation() {
        return metadata().path("generation").asLong(0);
    }

    public boolean terminating() {
        return metadata().hasNonNull("deletionTimestamp");
    }

    /** The label's value; empty if it is absent. */
    public String label(String key) {
        return Json.text(metadata().path("labels").path(key));
    }

    /** The annotation's value; empty if it is absent. */
    public String annotation(String key) {
        return Json.text(metadata().path("annotations").path(key));
    }

    /** The entry of {@code status.conditions}; a missing node if there is none. */
    public JsonNode condition(String type) {
        return Json.itemWith(status().path("conditions"), "type", type);
    }

    public boolean conditionHolds(String type) {
        return Json.text(condition(type).path("status")).equals("True");
    }

    /** Kind and name only, so that logging an object never shows a Secret's data. */
    @Override
    public String toString() {
        return kind() + " " + name();
    }
}
