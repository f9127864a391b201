package io.choperator.core.manifest;

import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.StreamDataWriter;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.emitter.Emitter;
import org.snakeyaml.engine.v2.events.DocumentEndEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.ImplicitTuple;
import org.snakeyaml.engine.v2.events.MappingEndEvent;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceEndEvent;
import org.snakeyaml.engine.v2.events.SequenceStartEvent;
import org.snakeyaml.engine.v2.events.StreamEndEvent;
import org.snakeyaml.engine.v2.events.StreamStartEvent;
import tools.jackson.databind.JsonNode;

/** Writes YAML that kubectl reads back as the same tree. Jackson's writer leaves YAML 1.1's words and numbers bare. */
public final class YamlWriter {
    private static final ImplicitTuple UNTAGGED = new ImplicitTuple(true, true);

    private final Emitter emitter;

    private YamlWriter(PrintWriter out) {
        emitter = new Emitter(DumpSettings.builder().setSplitLines(false).build(), new StreamDataWriter() {
            @Override
            public void write(String text) {
                out.write(text);
            }

            @Override
            public void write(String text, int offset, int length) {
                out.write(text, offset, length);
            }
        });
    }

    public static void write(List<? extends JsonNode> documents, PrintWriter out) {
        YamlWriter writer = new YamlWriter(out);
        writer.emitter.emit(new StreamStartEvent());
        for (JsonNode document : documents) {
            writer.emitter.emit(new DocumentStartEvent(true, Optional.empty(), Map.of()));
            writer.value(document);
            writer.emitter.emit(new DocumentEndEvent(false));
        }
        writer.emitter.emit(new StreamEndEvent());
    }

    private void value(JsonNode node) {
        if (node.isObject()) {
            emitter.emit(new MappingStartEvent(Optional.empty(), Optional.empty(), true, FlowStyle.BLOCK));
            for (Map.Entry<String, JsonNode> field : node.properties()) {
                text(field.getKey());
                value(field.getValue());
            }
            emitter.emit(new MappingEndEvent());
        } else if (node.isArray()) {
            emitter.emit(new SequenceStartEvent(Optional.empty(), Optional.empty(), true, FlowStyle.BLOCK));
            node.forEach(this::value);
            emitter.emit(new SequenceEndEvent());
        } else if (node.isString()) {
            text(node.asString());
        } else if (node.isNumber()) {
            scalar(node.decimalValue().toPlainString(), ScalarStyle.PLAIN);
        } else {
            scalar(node.isBoolean() ? node.asString() : "null", ScalarStyle.PLAIN);
        }
    }

    private void text(String text) {
        if (text.chars().anyMatch(c -> c == 0x85 || c == 0x2028 || c == 0x2029)) {
            // These end a line in YAML 1.1 unless they are escaped.
            scalar(text, ScalarStyle.DOUBLE_QUOTED);
        } else if (text.contains("\n")) {
            scalar(text, ScalarStyle.LITERAL);
        } else {
            scalar(text, Scalars.needsQuotes(text) ? ScalarStyle.DOUBLE_QUOTED : ScalarStyle.PLAIN);
        }
    }

    private void scalar(String text, ScalarStyle style) {
        emitter.emit(new ScalarEvent(Optional.empty(), Optional.empty(), UNTAGGED, text, style));
    }
}
