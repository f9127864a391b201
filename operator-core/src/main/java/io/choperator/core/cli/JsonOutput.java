package io.choperator.core.cli;

import io.choperator.core.kube.Json;
import java.io.PrintWriter;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.JsonNode;

/** Prints {@code -o json}. */
final class JsonOutput {
    private JsonOutput() {}

    static void print(JsonNode json, PrintWriter out) {
        Separators separators = Separators.createDefaultInstance()
                .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");
        Json.MAPPER
                .writer()
                .with(new DefaultPrettyPrinter(separators).withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE))
                .with(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
                .without(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .writeValue(out, json);
        out.println();
    }
}
