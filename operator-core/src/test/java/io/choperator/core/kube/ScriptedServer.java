package io.choperator.core.kube;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/** An HTTP server that gives prepared answers in order, and records what it was asked. */
final class ScriptedServer implements AutoCloseable {
    record Received(String line, String authorization, String contentType, String body) {}

    private record Answer(int code, String body) {}

    final List<Received> received = new CopyOnWriteArrayList<>();
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private final HttpServer server;

    ScriptedServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                received.add(new Received(
                        exchange.getRequestMethod() + " " + exchange.getRequestURI(),
                        exchange.getRequestHeaders().getFirst("Authorization"),
                        exchange.getRequestHeaders().getFirst("Content-Type"),
                        new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8)));
                Answer answer = answers.poll();
                if (answer != null) {
                    exchange.sendResponseHeaders(answer.code(), 0);
                    exchange.getResponseBody().write(answer.body().getBytes(StandardCharsets.UTF_8));
                }
            }
        });
        server.start();
    }

    /** With no answer left, the server drops the connection. */
    void answer(int code, String body) {
        answers.add(new Answer(code, body));
    }

    void refuse(int times, int code, String message) {
        ObjectNode status = Json.object().put("kind", "Status").put("message", message);
        status.putObject("details").put("name", "x");
        IntStream.range(0, times).forEach(i -> answer(code, status.toString()));
    }

    Path kubeconfig(Path directory, String user) throws IOException {
        return Files.writeString(directory.resolve("kubeconfig"), """
                current-context: test
                contexts: [{name: test, context: {cluster: test, user: test, namespace: team}}]
                clusters: [{name: test, cluster: {server: "http://127.0.0.1:%d"}}]
                users: [{name: test, user: %s}]
                """.formatted(
                        server.getAddress().getPort(), user));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
