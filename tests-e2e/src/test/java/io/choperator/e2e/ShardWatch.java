package io.choperator.e2e;

import io.choperator.core.kube.ResourceType;
import io.choperator.e2e.harness.Namespace;
import io.choperator.e2e.harness.Pod;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Looks at an installation's pods until it is closed, and keeps the fewest replicas that any shard had in service. */
final class ShardWatch implements AutoCloseable {
    private final AtomicBoolean open = new AtomicBoolean(true);
    private final CompletableFuture<Long> fewest;

    ShardWatch(Namespace ns, String installation, int shards) {
        fewest = CompletableFuture.supplyAsync(() -> watch(ns, installation, shards), task -> new Thread(task).start());
    }

    /** Ends the watch. */
    long fewestInService() {
        close();
        return fewest.join();
    }

    @Override
    public void close() {
        open.set(false);
    }

    private long watch(Namespace ns, String installation, int shards) {
        long least = Long.MAX_VALUE;
        while (open.get()) {
            Map<String, Long> serving = ns
                    .list(ResourceType.POD, "clickhouse.altinity.com/chi=" + installation + "," + Chi.READY + "=yes")
                    .stream()
                    .filter(Pod::ready)
                    .collect(Collectors.groupingBy(
                            pod -> pod.label("clickhouse.altinity.com/shard"), Collectors.counting()));
            for (int shard = 0; shard < shards; shard++) {
                least = Math.min(least, serving.getOrDefault("" + shard, 0L));
            }
            LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
        }
        return least;
    }
}
