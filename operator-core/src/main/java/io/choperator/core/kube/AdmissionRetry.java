package io.choperator.core.kube;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.retry.backoff.BackOffInterruptedException;
import org.springframework.retry.backoff.ExponentialBackOffPolicy;
import org.springframework.retry.support.RetryTemplate;

/**
 * Waits out the time after a CRD's creation in which the OwnerReferencesPermissionEnforcement admission plugin does
 * not know the kind yet, and refuses owner references to it. No other failure is retried here.
 */
final class AdmissionRetry {
    private static final Logger LOG = LoggerFactory.getLogger(AdmissionRetry.class);
    private static final int RETRIES = 10;
    private static final Duration FIRST_WAIT = Duration.ofSeconds(1);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final Caller caller;
    private final String action;
    private int attempts;
    private @Nullable KubeException rejection;

    private AdmissionRetry(Caller caller, String action) {
        this.caller = caller;
        this.action = action;
    }

    static <T> T run(Caller caller, String action, Supplier<T> call) {
        Map<String, String> outer = Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
        caller.logContext().forEach(MDC::put);
        try {
            return new AdmissionRetry(caller, action).execute(call);
        } finally {
            MDC.setContextMap(outer);
        }
    }

    static boolean isRejection(Throwable failure) {
        return failure instanceof KubeException refused
                && refused.forbidden()
                && refused.getMessage().contains("cannot set blockOwnerDeletion")
                && refused.getMessage().contains("cannot find RESTMapping");
    }

    private <T> T execute(Supplier<T> call) {
        ExponentialBackOffPolicy waits = new ExponentialBackOffPolicy();
        waits.setInitialInterval(FIRST_WAIT.toMillis());
        waits.setMultiplier(2);
        waits.setMaxInterval(LONGEST_WAIT.toMillis());
        waits.setSleeper(this::sleep);
        RetryTemplate template = RetryTemplate.builder()
                .maxAttempts(RETRIES + 1)
                .retryOn(AdmissionRetry::isRejection)
                .customBackoff(waits)
                .build();
        try {
            T result = template.execute(context -> attempt(call));
            if (attempts > 1) {
                LOG.info("{} succeeded after {} attempts", action, attempts);
            }
            return result;
        } catch (BackOffInterruptedException e) {
            Thread.currentThread().interrupt();
            throw new KubeException(0, "Interrupted", action + " was interrupted in the admission retry", e);
        } catch (KubeException e) {
            if (isRejection(e)) {
                LOG.warn("{} is still refused after {} attempts", action, attempts);
            }
            throw e;
        }
    }

    private <T> T attempt(Supplier<T> call) {
        attempts++;
        try {
            return call.get();
        } catch (KubeException e) {
            rejection = e;
            throw e;
        }
    }

    private void sleep(long millis) throws InterruptedException {
        KubeException cause = Objects.requireNonNull(rejection);
        if (attempts == 1) {
            LOG.warn("Retrying until the API server knows the owner's kind: {}", cause.getMessage());
        }
        caller.retrying(cause);
        caller.sleep(Duration.ofMillis(millis));
    }
}
