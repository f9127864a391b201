package io.choperator.chi.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.choperator.core.kube.Json;
import io.choperator.core.kube.ResourceType;
import io.choperator.core.status.Phase;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Particular histories on the model cluster. */
class RollTest {
    private final History history = new History(1, 3, 2);

    @Test
    void oneChangeRestartsEachHostOnceAndSaysWhy() {
        history.image = "server:2";
        history.applySpec();
        history.settle();

        assertThat(restarts())
                .hasSize(6)
                .doesNotHaveDuplicates()
                .allMatch(event -> event.endsWith("container clickhouse image changed"));
    }

    @Test
    void aBadImageStopsAtTheCanaryAndARevertHealsIt() {
        history.image = ModelNode.BAD_IMAGE;
        history.applySpec();
        IntStream.range(0, 30).forEach(step -> history.calmStep());
        assertThat(restarts()).hasSize(1);
        assertThat(Json.text(history.resource().condition("Degraded").path("message")))
                .contains("chi-model-main-0-0", "ImagePullBackOff");

        history.image = "server:1";
        history.applySpec();
        history.settle();
        assertThat(restarts()).hasSize(2).allMatch(event -> event.contains("chi-model-main-0-0"));
    }

    @Test
    void aSecondBadImageTakesNoSecondHost() {
        for (String tag : List.of(":1", ":2", ":3")) {
            history.image = ModelNode.BAD_IMAGE + tag;
            history.applySpec();
            IntStream.range(0, 15).forEach(step -> history.calmStep());
        }

        assertThat(history.api.stored(ResourceType.POD))
                .filteredOn(ModelServers::serves)
                .hasSize(5);
    }

    @Test
    void reloadableSettingsLargerClaimsAndANewOperatorRestartNothing() {
        history.reloadableSetting++;
        history.size++;
        history.applySpec();
        history.restartOperator();
        history.settle();

        assertThat(restarts()).isEmpty();
        assertThat(history.api.stored(ResourceType.CLAIM))
                .allMatch(claim ->
                        Json.text(claim.status().at("/capacity/storage")).equals("2Gi"));
    }

    @Test
    void isNotCompletedUntilTheServersHaveLoadedAChange() {
        history.reloadableSetting++;
        history.applySpec();
        IntStream.range(0, 5).forEach(step -> history.pass());

        assertThat(Phase.IN_PROGRESS.reachedBy(history.resource())).isTrue();
        assertThat(Json.text(history.resource().condition("Progressing").path("reason")))
                .isEqualTo("LoadingConfig");
    }

    @Test
    void aLaggingPeerHoldsTheRoll() {
        history.api.stored(ResourceType.POD).forEach(pod -> List.of(1, 2).forEach(row -> history.servers.insert(pod)));
        history.image = "server:2";
        history.applySpec();
        history.restartOperator();
        for (int step = 0; step < 10; step++) {
            history.node.tick(1);
            ResourceType.CHILDREN.forEach(history.api::refreshCache);
            history.pass();
        }

        assertThat(restarts()).isEmpty();
        assertThat(Json.text(history.resource().condition("Progressing").path("message")))
                .contains("is not caught up");
    }

    private List<String> restarts() {
        return history.events.stream()
                .filter(event -> event.startsWith("HostRestarted"))
                .toList();
    }
}
