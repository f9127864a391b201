package io.choperator.e2e.harness;

import io.choperator.core.kube.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The operator's requests since this was made, from the API server's audit log. */
public final class Audit {
    private final Path log;
    private final long start;

    Audit(Path log) {
        this.log = log;
        this.start = log.toFile().length();
    }

    /** One request. The resource includes its subresource, and the message is that of a refusal. */
    public record Request(String verb, String resource, String namespace, String name, int code, String message) {
        public boolean write() {
            return !List.of("get", "list", "watch").contains(verb);
        }
    }

    /** Watches and leases aside. */
    public List<Request> requests() {
        try (InputStream input = Files.newInputStream(log)) {
            input.skipNBytes(start);
            return new String(input.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("{\"kind\":\"Event\"") && line.endsWith("}}"))
                    .filter(line -> line.contains("\"username\":\"" + Operator.USER + "\""))
                    .map(line -> request(Json.parse(line)))
                    .filter(request -> !request.verb().equals("watch")
                            && !request.resource().equals("leases"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Request> requestsIn(Namespace namespace) {
        return requests().stream()
                .filter(request -> request.namespace().equals(namespace.name()))
                .toList();
    }

    private static Request request(JsonNode event) {
        JsonNode object = event.path("objectRef");
        String subresource = Json.text(object.path("subresource"));
        return new Request(
                Json.text(event.path("verb")),
                Json.text(object.path("resource")) + (subresource.isEmpty() ? "" : "/" + subresource),
                Json.text(object.path("namespace")),
                Json.text(object.path("name")),
                event.at("/responseStatus/code").asInt(0),
                Json.text(event.at("/responseStatus/message")));
    }
}
