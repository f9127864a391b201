package io.choperator.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.choperator.core.kube.ResourceType;
import io.choperator.e2e.harness.Await;
import io.choperator.e2e.harness.Namespace;
import io.choperator.e2e.harness.Pod;
import io.choperator.e2e.harness.Scenario;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.JsonNode;

/** Takes over what Altinity's operator left, and is then killed in the middle of its first roll. */
@Isolated
class TakeoverIT extends Scenario {
    private static final List<ResourceType> KEPT =
            List.of(ResourceType.POD, ResourceType.CLAIM, ResourceType.SERVICE, ResourceType.STATEFUL_SET);
    private static final List<String> HOSTS = List.of("0-0", "0-1", "1-0", "1-1");

    @Test
    void restartsNothingAndLaterRollsAsUsual() {
        String folder = System.getProperty("e2e.takeover");
        assumeTrue(folder != null, "needs objects that Altinity's operator made: pass -De2e.takeover=FOLDER");
        operator.stop();
        Namespace old = existingNamespace("takeover");
        cluster.run("python3", folder + "/restore").orFail();
        for (String host : HOSTS) {
            Await.eventually(() -> pod(old, host)
                    .sql("CREATE TABLE IF NOT EXISTS events (n UInt32)"
                            + " ENGINE = ReplicatedMergeTree('/tables/{shard}/events', '{replica}') ORDER BY n"));
        }
        Await.eventually(() -> pod(old, "0-0").sql("INSERT INTO events VALUES (1), (2)"));
        List<Map<String, String>> before = KEPT.stream().map(old::uids).toList();
        List<JsonNode> templates = templates(old);

        operator.start();
        old.awaitCompleted(CHK, "quorum");
        old.awaitCompleted(CHI, "events");

        Await.throughout(
                Duration.ofSeconds(2),
                () -> assertThat(KEPT.stream().map(old::uids)).isEqualTo(before));
        assertThat(templates(old)).isEqualTo(templates);
        assertThat(old.list(ResourceType.POD))
                .allMatch(pod ->
                        pod.status().at("/containerStatuses/0/restartCount").asInt() == 0);
        assertThat(pod(old, "0-1").sql("app", "example-only", "SELECT count() FROM events"))
                .isEqualTo("2");
        assertThat(old.get(ResourceType.CONFIG_MAP, "chi-storage-events")
                        .json()
                        .path("data")
                        .has("status-normalizedCompleted"))
                .isTrue();

        try (ShardWatch watch = new ShardWatch(old, "events", 2)) {
            Chi.set(old, "events", Chi.CONTAINER + "/env", "[{name: REVISION, value: '2'}]");
            Await.until(
                    "a replica is down",
                    () -> !HOSTS.stream().allMatch(host -> pod(old, host).ready()));
            operator.kill();
            old.awaitCompleted(CHI, "events");
            assertThat(watch.fewestInService()).isEqualTo(1);
        }
        for (String host : HOSTS) {
            assertThat(pod(old, host).get().spec().toString())
                    .contains("REVISION")
                    .doesNotContain("runAsUser");
        }
        old.patch(ResourceType.SECRET, "app-login", "stringData: {password: rotated}");
        Await.eventually(() -> assertThat(pod(old, "0-0").sql("app", "rotated", "SELECT count() FROM events"))
                .isEqualTo("2"));
    }

    private static List<JsonNode> templates(Namespace ns) {
        return ns.list(ResourceType.STATEFUL_SET).stream()
                .map(set -> set.spec().path("template"))
                .toList();
    }

    private static Pod pod(Namespace ns, String host) {
        return ns.pod("chi-events-main-" + host + "-0");
    }
}
