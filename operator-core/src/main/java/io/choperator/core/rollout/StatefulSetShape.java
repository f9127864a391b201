package io.choperator.core.rollout;

import io.choperator.core.apply.Meaning;
import io.choperator.core.kube.Json;
import io.choperator.core.kube.KubeObject;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Compares the fields of a StatefulSet that Kubernetes does not let us change. */
final class StatefulSetShape {
    private StatefulSetShape() {}

    static boolean sameIdentity(KubeObject live, KubeObject wanted) {
        return Stream.of("selector", "serviceName")
                .allMatch(field -> Meaning.canonical(live.spec().path(field))
                        .equals(Meaning.canonical(wanted.spec().path(field))));
    }

    /** The labels of claim templates are left out: live claims get theirs directly. */
    static boolean same(KubeObject live, KubeObject wanted) {
        Map<String, JsonNode> has = claimSpecs(live);
        Map<String, JsonNode> wants = claimSpecs(wanted);
        return sameIdentity(live, wanted)
                && has.keySet().equals(wants.keySet())
                && wants.entrySet().stream().allMatch(claim -> {
                    JsonNode spec = has.getOrDefault(claim.getKey(), Json.object());
                    return Meaning.covers(spec, claim.getValue())
                            && Json.text(spec.path("storageClassName"))
                                    .equals(Json.text(claim.getValue().path("storageClassName")));
                });
    }

    private static Map<String, JsonNode> claimSpecs(KubeObject statefulSet) {
        Map<String, JsonNode> specs = new HashMap<>();
        statefulSet
                .spec()
                .path("volumeClaimTemplates")
                .forEach(template -> specs.put(Json.text(template.at("/metadata/name")), template.path("spec")));
        return specs;
    }
}
