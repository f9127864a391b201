package io.choperator.e2e.harness;

import io.choperator.core.kube.Json;
import io.choperator.core.kube.KubeException;
import io.choperator.core.kube.KubeObject;
import io.choperator.core.kube.ResourceType;
import io.kubernetes.client.openapi.ApiClient;
import io.kubernetes.client.openapi.ApiException;
import io.kubernetes.client.util.ClientBuilder;
import io.kubernetes.client.util.KubeConfig;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.WebSocket;
import okhttp3.WebSocketListener;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The tests' client, which shares no request code with the operator. A refusal is a {@link KubeException}. An empty
 * namespace means a cluster-scoped object, or in a list all namespaces.
 */
public final class Api {
    private final ApiClient client;
    private final OkHttpClient http;
    private final Map<String, ResourceType> discovered = new ConcurrentHashMap<>();

    Api(Path kubeconfig) {
        try (Reader reader = Files.newBufferedReader(kubeconfig)) {
            KubeConfig config = KubeConfig.loadKubeConfig(reader);
            config.setFile(kubeconfig.toFile());
            client = ClientBuilder.kubeconfig(config).build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        http = client.getHttpClient()
                .newBuilder()
                .protocols(List.of(Protocol.HTTP_1_1))
                .readTimeout(Duration.ofSeconds(90))
                .build();
    }

    /** The documents of a YAML or JSON text, empty ones aside. */
    public static List<KubeObject> parse(String yaml) {
        List<KubeObject> objects = new ArrayList<>();
        for (Object document : new Yaml(new SafeConstructor(new LoaderOptions())).loadAll(yaml)) {
            if (document != null) {
                objects.add(new KubeObject(Json.MAPPER.valueToTree(document)));
            }
        }
        return objects;
    }

    /** Applies each document on the server. Those that name no namespace go to the one given. */
    public List<KubeObject> apply(String namespace, String yaml) {
        return parse(yaml).stream().map(object -> apply(namespace, object)).toList();
    }

    public KubeObject apply(String namespace, KubeObject object) {
        return apply(namespace, object, "");
    }

    /** What the server would store. */
    public KubeObject dryRun(String namespace, KubeObject object) {
        return apply(namespace, object, "&dryRun=All");
    }

    /** Asks whether the server would let this user create the object. */
    public void dryRunCreateAs(String user, String namespace, KubeObject object) {
        send(request(path(typeOf(object), namespace, "") + "?dryRun=All")
                .header("Impersonate-User", user)
                .post(RequestBody.create(object.json().toString(), MediaType.get("application/json")))
                .build());
    }

    private KubeObject apply(String namespace, KubeObject object, String options) {
        String path = path(typeOf(object), object.namespace().isEmpty() ? namespace : object.namespace(), object.name())
                + "?fieldManager=e2e&force=true&fieldValidation=Strict" + options;
        return object(send(
                "PATCH", path, "application/apply-patch+yaml", object.json().toString()));
    }

    public Optional<KubeObject> find(ResourceType type, String namespace, String name) {
        return unlessMissing(() -> object(get(path(type, namespace, name))));
    }

    public List<KubeObject> list(ResourceType type, String namespace, String labelSelector) {
        return Json.parse(get(path(type, namespace, "") + "?labelSelector=" + encode(labelSelector)))
                .path("items")
                .valueStream()
                .map(item ->
                        ((ObjectNode) item).put("apiVersion", type.apiVersion()).put("kind", type.kind()))
                .map(KubeObject::new)
                .toList();
    }

    /** A merge patch, or a JSON patch if it is a list, in YAML or JSON. The name may end in {@code /status}. */
    public KubeObject patch(ResourceType type, String namespace, String name, String patch) {
        JsonNode tree = Json.MAPPER.valueToTree(new Yaml(new SafeConstructor(new LoaderOptions())).load(patch));
        String mediaType = tree.isArray() ? "application/json-patch+json" : "application/merge-patch+json";
        return object(
                send("PATCH", path(type, namespace, name) + "?fieldValidation=Strict", mediaType, tree.toString()));
    }

    /** Asks for the deletion and does not wait. An object that is gone is fine. */
    public void delete(ResourceType type, String namespace, String name) {
        delete(type, namespace, name, "{}");
    }

    /** As above, with DeleteOptions as JSON. */
    public void delete(ResourceType type, String namespace, String name, String options) {
        unlessMissing(() -> send("DELETE", path(type, namespace, name), "application/json", options));
    }

    public void delete(KubeObject object) {
        delete(typeOf(object), object.namespace(), object.name());
    }

    public String get(String path) {
        return send(request(path).build());
    }

    public String send(String method, String path, String mediaType, String body) {
        RequestBody content = RequestBody.create(body.getBytes(StandardCharsets.UTF_8), MediaType.get(mediaType));
        return send(request(path).method(method, content).build());
    }

    public static String path(ResourceType type, String namespace, String name) {
        return groupPath(type.apiVersion())
                + (type.namespaced() && !namespace.isEmpty() ? "/namespaces/" + namespace : "")
                + "/" + type.plural()
                + (name.isEmpty() ? "" : "/" + name);
    }

    /** Opens a stream whose messages start with a channel's number, as exec and port-forward use. */
    WebSocket channels(String path, WebSocketListener listener) {
        return http.newWebSocket(
                request(path)
                        .header("Sec-WebSocket-Protocol", "v4.channel.k8s.io")
                        .build(),
                listener);
    }

    static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }

    private ResourceType typeOf(KubeObject object) {
        String version = object.type().apiVersion();
        return discovered.computeIfAbsent(
                version + " " + object.kind(),
                key -> Json.parse(get(groupPath(version)))
                        .path("resources")
                        .valueStream()
                        .filter(served -> Json.text(served.path("kind")).equals(object.kind()))
                        .filter(served -> !Json.text(served.path("name")).contains("/"))
                        .map(served -> new ResourceType(
                                version,
                                object.kind(),
                                Json.text(served.path("name")),
                                served.path("namespaced").asBoolean()))
                        .findFirst()
                        .orElseThrow(() -> new KubeException(404, "NotFound", key + " is not served", null)));
    }

    private static String groupPath(String apiVersion) {
        return (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion;
    }

    private Request.Builder request(String path) {
        Map<String, String> headers = new HashMap<>();
        try {
            client.updateParamsForAuth(
                    new String[] {"BearerToken"}, new ArrayList<>(), headers, new HashMap<>(), "", "GET", null);
        } catch (ApiException e) {
            throw new IllegalStateException(e);
        }
        Request.Builder request = new Request.Builder().url(client.getBasePath() + path);
        headers.forEach(request::header);
        return request;
    }

    private String send(Request request) {
        try (Response response = http.newCall(request).execute()) {
            String body = response.body().string();
            if (response.isSuccessful()) {
                return body;
            }
            JsonNode status = body.startsWith("{") ? Json.parse(body) : Json.object();
            String message = status.has("message") ? Json.text(status.path("message")) : body;
            throw new KubeException(response.code(), Json.text(status.path("reason")), message, null);
        } catch (IOException e) {
            throw new KubeException(0, "", request.url().encodedPath() + ": " + e, e);
        }
    }

    private static KubeObject object(String json) {
        return new KubeObject(Json.parse(json));
    }

    private static <T> Optional<T> unlessMissing(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (KubeException e) {
            if (e.notFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
