package io.choperator.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.choperator.core.kube.KubeObject;
import io.choperator.e2e.harness.Await;
import io.choperator.e2e.harness.Images;
import io.choperator.e2e.harness.Pod;
import io.choperator.e2e.harness.Scenario;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Keeper installation named {@code k} with claims, and ways to look inside it. */
abstract class KeeperScenario extends Scenario {
    private static final String KAZOO = """
            import sys
            from kazoo.client import KazooClient
            client = KazooClient("127.0.0.1:2181")
            client.start(10)
            if sys.argv[1] == "create":
                client.ensure_path(sys.argv[2])
                client.set(sys.argv[2], sys.argv[3].encode())
            else:
                print(client.get(sys.argv[2])[0].decode())
            client.stop()
            """;

    void apply(int size) {
        apply(size, Images.KEEPER, "Delete");
    }

    void apply(int size, String image, String reclaimPolicy) {
        ns.apply("""
                apiVersion: clickhouse-keeper.altinity.com/v1
                kind: ClickHouseKeeperInstallation
                metadata: { name: k }
                spec:
                  defaults:
                    templates: { podTemplate: pod, dataVolumeClaimTemplate: data }
                  configuration:
                    clusters: [{ name: c, layout: { replicasCount: %d } }]
                  templates:
                    podTemplates:
                      - name: pod
                        spec: { containers: [{ name: clickhouse-keeper, image: "%s", imagePullPolicy: IfNotPresent }] }
                    volumeClaimTemplates:
                      - name: data
                        reclaimPolicy: %s
                        spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 100Mi } } }
                """, size, image, reclaimPolicy);
    }

    KubeObject completed() {
        return ns.awaitCompleted(CHK, "k");
    }

    static String pod(int id) {
        return "chk-k-c-0-" + id + "-0";
    }

    static String claim(int id) {
        return "data-" + pod(id);
    }

    void write(int id, String value) {
        Await.eventually(() -> client(id, "create", "/kept", value));
    }

    void assertHolds(int id, String value) {
        Await.eventually(() -> assertThat(client(id, "get", "/kept", "")).isEqualTo(value));
    }

    void assertMembers(int size) {
        Await.eventually(
                () -> assertThat(client(0, "get", "/keeper/config", "").lines()).hasSize(size));
        assertThat(ns.get(CHK, "k").status().path("fqdns")).hasSize(size);
    }

    /** The operator's log has its steps in order, which Events do not. */
    List<String> logged(String regex) {
        Pattern pattern = Pattern.compile(regex);
        return ns.operatorLog().stream()
                .map(pattern::matcher)
                .filter(Matcher::find)
                .map(Matcher::group)
                .toList();
    }

    private String client(int id, String verb, String path, String value) {
        Pod member = ns.pod(pod(id));
        if (cluster.isTestbed()) {
            return member.exec("python3", "-c", KAZOO, verb, path, value).orFail();
        }
        String query = verb + " '" + path + "'" + (value.isEmpty() ? "" : " '" + value + "'");
        return member.exec("clickhouse-keeper", "keeper-client", "-p", "2181", "-q", query)
                .orFail();
    }
}
