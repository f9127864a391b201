package io.choperator.e2e.harness;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;

/** Waits with the tests' timeout, which is generous because a loaded machine is slow. */
public final class Await {
    static final Duration TIMEOUT = Duration.ofSeconds(Long.getLong("e2e.timeout", 240));

    private Await() {}

    /** Waits until the condition holds. An exception counts as not yet. */
    public static void until(String what, Callable<Boolean> condition) {
        polling(what).atMost(TIMEOUT).ignoreExceptions().until(condition);
    }

    /** Waits until the assertions pass. */
    public static void eventually(Runnable assertions) {
        polling(null).atMost(TIMEOUT).untilAsserted(() -> {
            try {
                assertions.run();
            } catch (RuntimeException notYet) {
                throw new AssertionError(notYet.toString(), notYet);
            }
        });
    }

    /** Fails as soon as the assertions do, at any time in the period. */
    public static void throughout(Duration period, Runnable assertions) {
        Instant end = Instant.now().plus(period);
        polling(null).atMost(period.plus(TIMEOUT)).until(() -> {
            assertions.run();
            return Instant.now().isAfter(end);
        });
    }

    private static ConditionFactory polling(@Nullable String what) {
        return Awaitility.await(what)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(400));
    }
}
