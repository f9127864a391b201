package io.choperator.core.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

class AdmissionRetryTest {
    private static final String REJECTION = "services \"x\" is forbidden: cannot set blockOwnerDeletion in this case"
            + " because cannot find RESTMapping for APIVersion example.com/v1 Kind Widget: no matches for kind";
    private static final KubeObject SERVICE = KubeObject.of(ResourceType.SERVICE, "team", "x");

    private final List<Long> waits = new ArrayList<>();
    private final List<KubeException> reported = new ArrayList<>();
    private ScriptedServer server;
    private KubeConnection connection;
    private Kube kube;

    @BeforeEach
    void connect(@TempDir Path directory) throws IOException {
        server = new ScriptedServer();
        connection = KubeConnection.open(server.kubeconfig(directory, "{token: t}"), null);
        kube = connection.kube(new Caller() {
            @Override
            public void sleep(Duration wait) {
                waits.add(wait.toMillis());
            }

            @Override
            public void retrying(KubeException rejection) {
                reported.add(rejection);
            }
        });
    }

    @AfterEach
    void disconnect() {
        connection.close();
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"create", "update", "get"})
    void retriesTenTimesInSeventyFiveSecondsAndThenThrowsTheRejection(String verb) {
        server.refuse(20, 403, REJECTION);

        assertThatThrownBy(() -> {
                    switch (verb) {
                        case "create" -> kube.createWithRetry(SERVICE);
                        case "update" -> kube.updateWithRetry(SERVICE);
                        default -> kube.getWithRetry(ResourceType.SERVICE, SERVICE.key());
                    }
                })
                .isInstanceOf(KubeException.class)
                .hasMessageContaining(REJECTION);

        assertThat(waits).containsExactly(1000L, 2000L, 4000L, 8000L, 10000L, 10000L, 10000L, 10000L, 10000L, 10000L);
        assertThat(waits.stream().mapToLong(Long::longValue).sum()).isEqualTo(75_000);
        assertThat(server.received).hasSize(11);
        assertThat(reported).hasSize(10);
    }

    @Test
    void logsTheConditionOnceAndTheNumberOfAttempts() {
        var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(AdmissionRetry.class);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        server.refuse(3, 403, REJECTION);
        server.answer(201, SERVICE.json().toString());

        assertThat(kube.createWithRetry(SERVICE)).isEqualTo(SERVICE);

        logger.detachAppender(log);
        assertThat(waits).containsExactly(1000L, 2000L, 4000L);
        assertThat(log.list)
                .map(ILoggingEvent::getFormattedMessage)
                .satisfiesExactly(
                        first -> assertThat(first).contains("cannot find RESTMapping"),
                        last -> assertThat(last).isEqualTo("create Service team/x succeeded after 4 attempts"));
    }

    @ParameterizedTest
    @CsvSource({
        "403, cannot set blockOwnerDeletion if an ownerReference refers to a resource you cannot set finalizers on",
        "403, cannot find RESTMapping for APIVersion example.com/v1",
        "403, exceeded quota",
        "500, " + REJECTION,
        "422, " + REJECTION,
        "409, the object has been modified",
        "429, too many requests",
        "503, unavailable"
    })
    void returnsEveryOtherFailureAtOnce(int code, String message) {
        server.refuse(2, code, message);

        assertThatThrownBy(() -> kube.updateWithRetry(SERVICE))
                .isInstanceOfSatisfying(
                        KubeException.class, e -> assertThat(e.code()).isEqualTo(code));

        assertThat(waits).isEmpty();
        assertThat(server.received).hasSize(1);
    }

    @Test
    void doesNotResendWhenTheConnectionDrops() {
        server.refuse(1, 403, REJECTION);

        assertThatThrownBy(() -> kube.createWithRetry(SERVICE))
                .isInstanceOfSatisfying(
                        KubeException.class, e -> assertThat(e.code()).isZero());

        assertThat(waits).containsExactly(1000L);
        assertThat(server.received).hasSize(2);
    }

    @Test
    void plainWritesMakeOneAttempt() {
        server.refuse(2, 403, REJECTION);

        assertThatThrownBy(() -> kube.create(SERVICE)).hasMessageContaining(REJECTION);
        assertThatThrownBy(() -> kube.update(SERVICE)).hasMessageContaining(REJECTION);

        assertThat(waits).isEmpty();
    }

    @Test
    void anInterruptEndsTheWait() {
        server.refuse(2, 403, REJECTION);
        Kube stopping = connection.kube(new Caller() {
            @Override
            public void retrying(KubeException rejection) {
                Thread.currentThread().interrupt();
            }
        });

        assertThatThrownBy(() -> stopping.createWithRetry(SERVICE)).hasMessageContaining("interrupted");

        assertThat(Thread.interrupted()).isTrue();
        assertThat(server.received).hasSize(1);
    }
}
