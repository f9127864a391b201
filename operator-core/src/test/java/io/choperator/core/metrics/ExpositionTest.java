package io.choperator.core.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.choperator.core.kube.Json;
import io.choperator.core.kube.KubeObject;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ExpositionTest {
    @Test
    void writesEachFamilyOnceWithUsersTextEscaped() throws IOException {
        Exposition samples = new Exposition();
        Labels host = Labels.of("hostname", "a");
        samples.gauge("disk.free", host, Labels.of("disk", "x\"} 1\n\\"), 1.5);
        samples.counter("queries", host, 1e12);
        samples.gauge("disk_free", Labels.NONE, Double.NEGATIVE_INFINITY);

        StringBuilder out = new StringBuilder();
        samples.writeTo(out);

        assertThat(out.toString()).isEqualTo("""
                # TYPE disk_free gauge
                disk_free{hostname="a",disk="x\\"} 1\\n\\\\"} 1.5
                disk_free{} -Inf
                # TYPE queries counter
                queries{hostname="a"} 1000000000000
                """);
    }

    @Test
    void resourceLabelsAreValidAndDistinct() {
        KubeObject resource = new KubeObject(Json.parse("""
                {"metadata": {"name": "shop", "namespace": "prod",
                  "labels": {"a.b": "1", "a/b": "2", "namespace": "3", "table": "4", "9th": "5", "le": "6", "x.y": "7"},
                  "annotations": {"a.b": "8", "__name__": "9", "long": "%s",
                    "kubectl.kubernetes.io/last-applied-configuration": "{}"}}}
                """.formatted("x".repeat(300))));

        assertThat(ResourceLabels.of(resource, "chi", List.of("x.y"), Set.of("table")))
                .containsOnly(
                        entry("chi", "shop"),
                        entry("namespace", "prod"),
                        entry("a_b", "1"),
                        entry("a_b_2", "2"),
                        entry("label_namespace", "3"),
                        entry("label_table", "4"),
                        entry("label_9th", "5"),
                        entry("label_le", "6"),
                        entry("a_b_3", "8"),
                        entry("label___name__", "9"));
    }
}
