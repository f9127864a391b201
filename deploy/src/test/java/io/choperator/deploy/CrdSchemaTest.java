package io.choperator.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.choperator.chi.spec.ChiSchema;
import io.choperator.chk.spec.ChkSchema;
import io.choperator.core.kube.Json;
import io.choperator.core.manifest.Document;
import io.choperator.core.manifest.YamlReader;
import io.choperator.core.spec.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A field that only the CRD has would do nothing, and one that only the parser has would be pruned. */
class CrdSchemaTest {
    @Test
    void theCrdsHaveTheFieldsThatTheParsersKnow() throws IOException {
        Map<String, Field> schemas = Map.of(
                "ClickHouseInstallation", ChiSchema.SPEC,
                "ClickHouseInstallationTemplate", ChiSchema.SPEC,
                "ClickHouseKeeperInstallation", ChkSchema.SPEC);
        Map<String, JsonNode> crds = new HashMap<>();
        for (Document crd : YamlReader.read("crds.yaml", Files.readString(Path.of("crds.yaml")), warning -> {})) {
            crds.put(
                    Json.text(crd.json().at("/spec/names/kind")),
                    crd.json().at("/spec/versions/0/schema/openAPIV3Schema/properties/spec"));
        }

        List<String> differences = new ArrayList<>();
        schemas.forEach((kind, schema) -> compare(schema, crds.get(kind), kind + " spec", differences));

        assertThat(differences).isEmpty();
    }

    private static void compare(Field field, JsonNode declared, String path, List<String> differences) {
        if (declared.isMissingNode()) {
            differences.add(path + " is not in the CRD");
            return;
        }
        JsonNode crd = declared.has("items") ? declared.path("items") : declared;
        boolean keepsAll = crd.path("x-kubernetes-preserve-unknown-fields").booleanValue(false);
        if (declared.has("items") != field.repeated() && !keepsAll) {
            differences.add(path + " is a list on one side only");
        }
        if (field.type() == Field.Type.OPEN && !keepsAll) {
            differences.add(path + " is pruned by the CRD");
        }
        if (field.type() == Field.Type.CHOICE && crd.has("enum")) {
            crd.path("enum")
                    .valueStream()
                    .map(Json::text)
                    .filter(word -> !word.isEmpty() && field.choices().stream().noneMatch(word::equalsIgnoreCase))
                    .forEach(word -> differences.add(path + " cannot be " + word + " for the parser"));
        }
        if (field.type() == Field.Type.OBJECT && (crd.has("properties") || !keepsAll)) {
            JsonNode properties = crd.path("properties");
            field.children()
                    .forEach((name, child) -> compare(child, properties.path(name), path + "." + name, differences));
            properties.propertyNames().stream()
                    .filter(name -> !field.children().containsKey(name))
                    .forEach(name -> differences.add(path + "." + name + " is not known to the parser"));
        }
    }
}
