package io.choperator.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.choperator.core.kube.KubeObject;
import io.choperator.e2e.harness.Operator;
import io.choperator.e2e.harness.Scenario;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A stuck bucket claim, under an operator whose config allows repairs. */
@Isolated
class BucketRepairIT extends Scenario {
    @Test
    void aStuckClaimIsRepairedInPlaceAndOutlivesItsInstallation() {
        Cosi cosi = new Cosi(cluster.api(), ns);
        operator.stop();
        KubeObject config = cluster.api().apply(Operator.NAMESPACE, """
                apiVersion: clickhouse.altinity.com/v1
                kind: ClickHouseOperatorConfiguration
                metadata: { name: repair }
                spec: { objectStorage: { repairBucketClaims: true } }
                """).get(0);
        try {
            cosi.install();
            operator.start();
            ns.apply("""
                    apiVersion: clickhouse.altinity.com/v1
                    kind: ClickHouseInstallation
                    metadata: { name: shop }
                    spec:
                      stop: "yes"
                      configuration:
                        objectStores: [{ name: cold, bucket: { className: tenant-root, accessClassName: keys } }]
                    """);
            ns.awaitCondition(CHI, "shop", "Ready", false, "BucketNotProvisioned");

            KubeObject claim = cosi.makeBucket();
            ns.awaitCondition(CHI, "shop", "Ready", false, "Stopped");
            ns.delete(CHI, "shop");
            ns.awaitGone(CHI, "shop");

            KubeObject kept = ns.get(Cosi.CLAIM, Cosi.NAME);
            assertThat(kept.uid()).isEqualTo(claim.uid());
            assertThat(kept.status().path("bucketReady").asBoolean()).isTrue();
            assertThat(ns.find(Cosi.ACCESS, Cosi.NAME)).isPresent();
        } finally {
            cluster.api().delete(config);
            operator.stop();
            cosi.uninstall();
        }
    }
}
