package io.choperator.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.choperator.core.kube.ResourceType;
import io.choperator.e2e.harness.Images;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KeeperResizeIT extends KeeperScenario {
    @Test
    void growsAndShrinksOneMemberAStepAndNeverReusesARemovedMembersState() {
        apply(1);
        completed();
        write(0, "first");
        String founder = ns.pod(pod(0)).get().uid();

        apply(3);
        completed();
        assertMembers(3);
        assertHolds(2, "first");

        apply(1, Images.KEEPER, "Retain");
        completed();
        assertMembers(1);
        assertHolds(0, "first");
        assertThat(ns.podUids()).containsExactly(Map.entry(pod(0), founder));
        assertThat(logged("adding chk\\S+$|chk\\S+ has joined|removing chk\\S+$|chk\\S+ has left"))
                .map(step -> step.replaceAll("chk\\S+ ?", "").strip())
                .containsExactly(
                        "adding", "has joined", "adding", "has joined", "removing", "has left", "removing", "has left");
        assertThat(ns.get(ResourceType.CLAIM, claim(1)).annotation("clickhouse-operator/raft-state"))
                .isEqualTo("removed");

        apply(2);
        ns.awaitCondition(CHK, "k", "Degraded", true, "StaleClaim: chk-k-c-0-1 cannot join on claim " + claim(1));
        assertThat(ns.podUids()).containsOnlyKeys(pod(0));
        ns.delete(ResourceType.CLAIM, claim(1));
        completed();
        assertMembers(2);
        assertHolds(1, "first");

        apply(1);
        completed();
        ns.awaitGone(ResourceType.CLAIM, claim(1));
        assertThat(ns.uids(ResourceType.CLAIM)).containsOnlyKeys(claim(0), claim(2));
    }
}
