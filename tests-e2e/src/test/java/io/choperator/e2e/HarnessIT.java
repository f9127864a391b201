package io.choperator.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.choperator.e2e.harness.Await;
import io.choperator.e2e.harness.Images;
import io.choperator.e2e.harness.Pod;
import io.choperator.e2e.harness.Result;
import io.choperator.e2e.harness.Scenario;
import org.junit.jupiter.api.Test;

/** The ways in which the other scenarios reach a server, tried on a pod that no operator manages. */
class HarnessIT extends Scenario {
    @Test
    void reachesAPodByTunnelExecAndService() {
        ns.apply("""
                apiVersion: v1
                kind: Pod
                metadata: { name: server, labels: { app: server } }
                spec:
                  terminationGracePeriodSeconds: 0
                  containers:
                    - name: clickhouse
                      image: %s
                      env: [{ name: CLICKHOUSE_SKIP_USER_SETUP, value: "1" }]
                      readinessProbe: { httpGet: { path: /ping, port: 8123 }, periodSeconds: 1 }
                ---
                apiVersion: v1
                kind: Service
                metadata: { name: server }
                spec: { selector: { app: server }, ports: [{ port: 8123 }] }
                """, Images.CURRENT);
        Pod server = ns.pod("server");
        Await.until("the server is ready", server::ready);

        assertThat(server.sql("SELECT 'é', 1 + 1")).isEqualTo("é\t2");
        assertThat(server.sql("SELECT number FROM numbers(50000)").lines()).hasSize(50_000);
        assertThatThrownBy(() -> server.sql("SELECT nonsense")).hasMessageContaining("nonsense");
        assertThatThrownBy(() -> server.sql("nobody", "a&b", "SELECT 1")).hasMessageContaining("nobody");
        assertThatThrownBy(() -> server.http(1, "/")).hasMessageContaining("did not answer");
        assertThat(server.tcp(8123, "GET /ping HTTP/1.0\r\n\r\n")).endsWith("Ok.\n");
        assertThat(server.exec("sh", "-c", "echo a b; echo c >&2; exit 3")).isEqualTo(new Result(3, "a b\n", "c\n"));
        Await.eventually(() ->
                assertThat(ns.sqlThrough("server", "default", "", "SELECT 3")).isEqualTo("3"));
    }
}
