package io.choperator.core.kube;

import java.io.StringWriter;
import java.io.Writer;
import java.util.Map;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.JsonNode;

/** Writes trees without a mapper, whose set-up loads hundreds of classes. {@code JsonNode.toString} sets one up. */
public final class JsonWriter {
    private static final JsonFactory FACTORY = new JsonFactory();

    private JsonWriter() {}

    /** The same text as {@code json.toString()}. */
    public static String compact(JsonNode json) {
        if (json.isMissingNode()) {
            return "";
        }
        StringWriter text = new StringWriter();
        try (JsonGenerator generator = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
            write(json, generator);
        }
        return text.toString();
    }

    /** Indented, with numbers in plain digits. Leaves {@code out} open. */
    public static void pretty(JsonNode json, Writer out) {
        JsonFactory factory = JsonFactory.builder()
                .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .build();
        try (JsonGenerator generator = factory.createGenerator(new Indented(), out)) {
            write(json, generator);
        }
    }

    private static void write(JsonNode json, JsonGenerator out) {
        if (json.isObject()) {
            out.writeStartObject();
            for (Map.Entry<String, JsonNode> field : json.properties()) {
                out.writeName(field.getKey());
                write(field.getValue(), out);
            }
            out.writeEndObject();
        } else if (json.isArray()) {
            out.writeStartArray();
            for (JsonNode item : json) {
                write(item, out);
            }
            out.writeEndArray();
        } else if (json.isNull() || json.isMissingNode()) {
            out.writeNull();
        } else if (json.isBoolean()) {
            out.writeBoolean(json.booleanValue());
        } else if (json.isBigDecimal()) {
            out.writeNumber(json.decimalValue());
        } else if (json.isNumber()) {
            out.writeNumber(json.asString());
        } else {
            out.writeString(json.asString());
        }
    }

    private static final class Indented extends ObjectWriteContext.Base {
        @Override
        public PrettyPrinter getPrettyPrinter() {
            Separators separators = Separators.createDefaultInstance()
                    .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                    .withObjectEmptySeparator("")
                    .withArrayEmptySeparator("");
            return new DefaultPrettyPrinter(separators).withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        }
    }
}
