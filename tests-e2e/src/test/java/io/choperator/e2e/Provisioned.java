package io.choperator.e2e;

import io.choperator.core.kube.Json;
import io.choperator.core.kube.KubeObject;
import io.choperator.e2e.harness.Kinds;
import io.choperator.e2e.harness.Namespace;
import tools.jackson.databind.JsonNode;

/** Reads {@code status.provisioning}. */
final class Provisioned {
    private Provisioned() {}

    /** The item's "State: message". */
    static String item(KubeObject chi, String name) {
        JsonNode item = Json.itemWith(chi.status().path("provisioning"), "name", name);
        return Json.text(item.path("state")) + ": " + Json.text(item.path("message"));
    }

    static KubeObject await(Namespace ns, String name, String state, String text) {
        return ns.await(Kinds.CHI, "shop", name + " " + state + " with '" + text + "'", chi -> {
            String item = item(chi, name);
            return chi.status().path("observedGeneration").asLong(0) == chi.generation()
                    && item.startsWith(state)
                    && item.contains(text);
        });
    }
}
