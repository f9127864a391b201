package io.choperator.chi.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.choperator.core.kube.Json;
import io.choperator.core.kube.KubeObject;
import io.choperator.core.kube.ResourceType;
import io.choperator.core.status.Phase;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Random spec changes, pod and volume failures, stale caches, failed calls and operator restarts. */
class HistoryTest {
    /** Seeds beyond the usual range that reach rare interleavings. */
    private static final long[] RARE = {2177, 2424, 3457, 3771, 4635, 8836};

    @Test
    void keepsAReplicaAndEveryRowAndConverges() {
        LongStream.concat(LongStream.of(RARE), LongStream.range(0, Integer.getInteger("histories", 2000)))
                .parallel()
                .forEach(seed -> {
                    try {
                        run(seed);
                    } catch (AssertionError | RuntimeException failure) {
                        throw new AssertionError("seed " + seed + ": " + failure.getMessage(), failure);
                    }
                });
    }

    private static void run(long seed) {
        History history = new History(seed, 1 + Math.floorMod(seed, 2), 2);
        for (int step = 0; step < 30; step++) {
            disturb(history);
            history.node.tick(0.6);
            ResourceType.CHILDREN.stream()
                    .filter(type -> history.random.nextInt(3) > 0)
                    .forEach(history.api::refreshCache);
            history.api.failureRate = history.random.nextInt(4) == 0 ? 0.3 : 0;
            history.pass();
        }
        if (history.image.startsWith(ModelNode.BAD_IMAGE)) {
            history.image = "server:1";
            history.applySpec();
        }
        history.settle();

        history.servers.acknowledged.forEach((shard, rows) -> assertThat(history.api.stored(ResourceType.POD).stream()
                        .filter(pod -> ModelServers.shardOf(pod).equals(shard))
                        .map(pod -> history.servers.rowsOn(ModelServers.hostOf(pod)))
                        .filter(Objects::nonNull)
                        .flatMap(Set::stream))
                .as("shard %s has every acknowledged row", shard)
                .containsAll(rows));
        if (Phase.ABORTED.shownBy(history.resource())) {
            assertThat(Json.text(history.resource().condition("Degraded").path("reason")))
                    .isEqualTo("RemovalRefused");
            history.consent = true;
            history.applySpec();
            history.settle();
        }
        assertThat(Phase.COMPLETED.reachedBy(history.resource())).isTrue();
        assertThat(history.api.stored(ResourceType.POD))
                .hasSize(history.shards * history.replicas)
                .allMatch(pod ->
                        ModelServers.serves(pod) && ModelNode.image(pod.spec()).equals(history.image))
                .allMatch(pod -> history.servers.rowsOn(ModelServers.hostOf(pod)) != null);
    }

    private static void disturb(History history) {
        Random random = history.random;
        List<KubeObject> pods = history.api.stored(ResourceType.POD);
        if (pods.isEmpty()) {
            return;
        }
        KubeObject pod = pods.get(random.nextInt(pods.size()));
        switch (random.nextInt(24)) {
            case 0, 1, 2 -> changeSpec(history);
            case 3 -> history.node.crash(pod);
            case 4 -> history.api.remove(pod);
            case 5 -> history.restartOperator();
            case 6 -> loseVolume(history, pod, pods);
            case 7, 8, 9, 10 -> history.servers.insert(pod);
            default -> history.servers.replicate();
        }
    }

    private static void changeSpec(History history) {
        Random random = history.random;
        switch (random.nextInt(7)) {
            case 0 -> history.shards = 1 + random.nextInt(3);
            case 1, 2 -> history.replicas = 1 + random.nextInt(3);
            case 3 -> history.image = "server:" + random.nextInt(3);
            case 4 -> history.image = ModelNode.BAD_IMAGE + ":" + random.nextInt(2);
            case 5 -> history.size++;
            default -> history.reloadableSetting++;
        }
        history.applySpec();
    }

    /** Only a loss that can be survived: a replica that is not leaving has every row. */
    private static void loseVolume(History history, KubeObject pod, List<KubeObject> pods) {
        String shard = ModelServers.shardOf(pod);
        Set<Integer> rows = history.servers.acknowledged.getOrDefault(shard, Set.of());
        boolean survivable = pods.stream()
                .filter(peer -> peer != pod
                        && ModelServers.shardOf(peer).equals(shard)
                        && ModelServers.serves(peer)
                        && history.inSpec(peer))
                .filter(history::hasJoined)
                .map(peer -> history.servers.rowsOn(ModelServers.hostOf(peer)))
                .anyMatch(held -> held != null && held.containsAll(rows));
        if (survivable) {
            history.api.store.remove(pod.toString());
            history.api.store.remove("PersistentVolumeClaim data-" + pod.name());
        }
    }
}
