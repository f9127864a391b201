package io.choperator.core.kube;

import com.google.gson.annotations.SerializedName;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Drops a mistyped or misplaced field from a pod template, as the API server does. */
public final class KnownFields {
    private static final String MODELS = V1PodTemplateSpec.class.getPackageName();

    private KnownFields() {}

    public static JsonNode ofPodTemplate(JsonNode template) {
        return keep(template, V1PodTemplateSpec.class);
    }

    private static JsonNode keep(JsonNode value, Type type) {
        if (value.isArray() && type instanceof ParameterizedType list) {
            ArrayNode items = Json.NODES.arrayNode();
            value.forEach(item -> items.add(keep(item, list.getActualTypeArguments()[0])));
            return items;
        }
        if (value.isObject()
                && type instanceof Class<?> model
                && model.getPackageName().equals(MODELS)) {
            ObjectNode known = Json.object();
            for (Field field : model.getDeclaredFields()) {
                SerializedName name = field.getAnnotation(SerializedName.class);
                if (name != null && value.has(name.value())) {
                    known.set(name.value(), keep(value.path(name.value()), field.getGenericType()));
                }
            }
            return known;
        }
        return value;
    }
}
