package io.choperator.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.choperator.core.kube.Json;
import io.choperator.core.kube.KubeException;
import io.choperator.core.kube.KubeObject;
import io.choperator.core.kube.ResourceType;
import io.choperator.e2e.harness.Api;
import io.choperator.e2e.harness.Audit;
import io.choperator.e2e.harness.Await;
import io.choperator.e2e.harness.Cluster;
import io.choperator.e2e.harness.Images;
import io.choperator.e2e.harness.Namespace;
import io.choperator.e2e.harness.Operator;
import io.choperator.e2e.harness.Pod;
import io.choperator.e2e.harness.Scenario;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.JsonNode;

/**
 * Deletes the CRDs under a running installation and creates them again. That leaves children with no owner and opens
 * a real window in which owner references are refused. It is one test because each window takes up to a minute.
 */
@Isolated
class AdmissionWindowIT extends Scenario {
    private static final String UNMAPPED = "cannot find RESTMapping";
    private static final List<ResourceType> OWNED = List.of(
            ResourceType.STATEFUL_SET, ResourceType.SERVICE, ResourceType.SECRET, ResourceType.DISRUPTION_BUDGET);
    private static final String SERVER = Cluster.read("deploy/examples/single-server.yaml");
    private static final String KEEPER = """
            apiVersion: clickhouse-keeper.altinity.com/v1
            kind: ClickHouseKeeperInstallation
            metadata: { name: quorum }
            spec:
              defaults: { templates: { podTemplate: pod } }
              templates: { podTemplates: [{ name: pod, spec: { containers: [{ name: clickhouse-keeper, image: "%s" }] } }] }
            """.formatted(Images.KEEPER);
    private static final String TICK = """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: { name: ticks.%1$s }
            spec:
              group: %1$s
              scope: Namespaced
              names: { kind: Tick, plural: ticks }
              versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
            """;

    @Test
    void dataOutlivesTheCrdsAndEverythingCompletesInsideTheWindow() {
        Namespace newServer = newNamespace("window-chi");
        Namespace newKeeper = newNamespace("window-chk");
        Pod server = ns.pod("chi-single-main-0-0-0");
        ns.apply(SERVER);
        ns.awaitCompleted(CHI, "single");
        server.sql("CREATE TABLE kept ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(100)");
        Map<String, String> uids = uids();

        operator.deleteCrds();
        awaitStartOfWindow();
        assertThat(uids()).as("objects after the CRDs were deleted").isEqualTo(uids);
        assertThat(children(ns))
                .allSatisfy(child ->
                        assertThat(child.metadata().path("ownerReferences")).isEmpty());
        assertThat(server.sql("SELECT count() FROM kept")).isEqualTo("100");

        Audit audit = cluster.audit();
        operator.installCrds();
        ns.apply(SERVER);
        newServer.apply(SERVER);
        newKeeper.apply(KEEPER);

        assertOwnsItsChildren(ns, ns.awaitCompleted(CHI, "single"));
        assertOwnsItsChildren(newServer, newServer.awaitCompleted(CHI, "single"));
        assertOwnsItsChildren(newKeeper, newKeeper.awaitCompleted(CHK, "quorum"));
        assertThat(refusedVerbs(audit, ns)).as("refused in the adoption").contains("update");
        assertThat(refusedVerbs(audit, newServer)).as("refused for the new CHI").contains("create");
        assertThat(refusedVerbs(audit, newKeeper)).as("refused for the new CHK").contains("create");
        assertThat(audit.requestsIn(ns)).noneMatch(request -> request.verb().equals("delete"));
        assertThat(uids()).as("objects after the adoption").isEqualTo(uids);
        assertThat(server.sql("SELECT count() FROM kept")).isEqualTo("100");
        assertThat(newServer.pod(server.name()).sql("SELECT 1")).isEqualTo("1");
        assertThat(newServer.events("single")).anyMatch(event -> event.startsWith("AdmissionRetry"));
        assertThat(operator.leader().http(9999, "/metrics").body())
                .containsPattern("clickhouse_operator_admission_retries\\{.*} [1-9]");
    }

    /** The API server forgets its kinds every 30 s. A throwaway kind becomes known just then, so a whole window follows. */
    private void awaitStartOfWindow() {
        ResourceType tick = ResourceType.of(ns.name() + ".test/v1", "Tick");
        assertThat(unmapped(tick))
                .as("the API server enforces owner reference permissions")
                .isTrue();
        KubeObject definition = ns.apply(TICK, tick.group());
        try {
            Await.until("the API server resets its mapper", () -> !unmapped(tick));
        } finally {
            cluster.api().delete(definition);
        }
        assertThat(unmapped(CHI)).as("the window is open").isTrue();
    }

    /** Asks as the operator, since an administrator is never refused. Asking also fills the mapper's cache. */
    private boolean unmapped(ResourceType owner) {
        KubeObject probe =
                Api.parse("""
                apiVersion: v1
                kind: ConfigMap
                metadata:
                  name: probe
                  ownerReferences: [{ apiVersion: %s, kind: %s, name: owner, uid: "1", blockOwnerDeletion: true }]
                """.formatted(owner.apiVersion(), owner.kind())).get(0);
        try {
            cluster.api().dryRunCreateAs(Operator.USER, ns.name(), probe);
            return false;
        } catch (KubeException e) {
            return e.getMessage().contains(UNMAPPED);
        }
    }

    private Map<String, String> uids() {
        Map<String, String> uids = new TreeMap<>();
        ResourceType.CHILDREN.forEach(type -> ns.list(type, "clickhouse.altinity.com/chi=single").stream()
                .filter(object -> !object.name().startsWith("chi-storage-"))
                .forEach(object ->
                        uids.put(object.toString(), object.uid() + (object.terminating() ? " terminating" : ""))));
        return uids;
    }

    private static List<KubeObject> children(Namespace namespace) {
        return OWNED.stream().flatMap(type -> namespace.list(type).stream()).toList();
    }

    private static void assertOwnsItsChildren(Namespace namespace, KubeObject owner) {
        assertThat(children(namespace)).isNotEmpty().allSatisfy(child -> {
            JsonNode reference = Json.itemWith(child.metadata().path("ownerReferences"), "uid", owner.uid());
            assertThat(reference.path("controller").asBoolean(false))
                    .as("controller of %s", child)
                    .isTrue();
            assertThat(reference.path("blockOwnerDeletion").asBoolean(false))
                    .as("%s blocks", child)
                    .isTrue();
        });
    }

    private static List<String> refusedVerbs(Audit audit, Namespace namespace) {
        return audit.requestsIn(namespace).stream()
                .filter(request -> request.code() == 403 && request.message().contains(UNMAPPED))
                .map(Audit.Request::verb)
                .toList();
    }
}
