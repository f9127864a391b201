package io.choperator.chi.provision;

import io.choperator.core.apply.Digest;
import io.choperator.core.kube.Json;
import io.choperator.core.kube.KubeObject;
import java.util.List;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The list {@code status.provisioning}. It is all that one operator process tells the next. */
final class Statuses {
    static final String FIELD = "provisioning";

    private Statuses() {}

    /** @param hosts a digest of the hosts' names */
    static ObjectNode entry(Item item, Verdict verdict, String hosts) {
        ObjectNode entry = Json.object()
                .put("kind", item.kind().word())
                .put("name", item.name())
                .put("state", verdict.state().word());
        return verdict.equals(Verdict.READY)
                ? entry.put("revision", revision(item, hosts))
                : entry.put("message", verdict.message());
    }

    static String digestOf(List<String> hostNames) {
        return Digest.of(new TreeSet<>(hostNames).toString());
    }

    /** Whether the item was confirmed as it is declared now, on the hosts that there are now. */
    static boolean confirmed(KubeObject chi, Item item, String hosts) {
        return Json.text(find(chi, item.kind(), item.name()).path("revision")).equals(revision(item, hosts));
    }

    static boolean had(KubeObject chi, Item item, Verdict.State state) {
        return had(chi, item.kind(), item.name(), state);
    }

    static boolean had(KubeObject chi, Item.Kind kind, String name, Verdict.State state) {
        return Json.text(find(chi, kind, name).path("state")).equals(state.word());
    }

    private static String revision(Item item, String hosts) {
        return Digest.of(item.revision() + hosts);
    }

    private static JsonNode find(KubeObject chi, Item.Kind kind, String name) {
        for (JsonNode entry : chi.status().path(FIELD)) {
            if (Json.text(entry.path("name")).equals(name)
                    && Json.text(entry.path("kind")).equals(kind.word())) {
                return entry;
            }
        }
        return Json.MAPPER.missingNode();
    }
}
