package io.choperator.core.kube;

import static org.assertj.core.api.Assertions.assertThat;

import io.choperator.core.spec.CommonFields;
import io.choperator.core.spec.Field;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1PodSecurityContext;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1ResourceRequirements;
import io.kubernetes.client.openapi.models.V1SecurityContext;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KnownFieldsTest {
    @Test
    void dropsWhatTheApiServerWouldAtAnyDepth() {
        String template = """
                {"metadata": {"labels": {"any": "key"}},
                 "spec": {%s "containers": [{"name": "c", "resources": {"limits": {"cpu": 1}},
                                             "volumeMounts": [{%s "name": "v"}]}]}}""";

        assertThat(KnownFields.ofPodTemplate(
                        Json.parse(template.formatted("\"imagePullPolicy\": \"Always\",", "\"readonly\": true,"))))
                .isEqualTo(Json.parse(template.formatted("", "")));
    }

    /** The schema spells the names out, because loading the models would slow {@code render} down. */
    @Test
    void theSchemaExpectsTheFieldsOfTheClientsModels() {
        Field pod = CommonFields.templates(Field.OBJECT)
                .children()
                .get("podTemplates")
                .children()
                .get("spec");
        Field container = pod.children().get("containers");

        assertExpects(pod, V1PodSpec.openapiFields);
        assertExpects(pod.children().get("securityContext"), V1PodSecurityContext.openapiFields);
        assertExpects(container, V1Container.openapiFields);
        assertExpects(container.children().get("securityContext"), V1SecurityContext.openapiFields);
        assertExpects(container.children().get("resources"), V1ResourceRequirements.openapiFields);
    }

    private static void assertExpects(Field field, Set<String> names) {
        assertThat(Stream.concat(field.children().keySet().stream(), field.expected().stream()))
                .containsExactlyInAnyOrderElementsOf(names);
    }
}
