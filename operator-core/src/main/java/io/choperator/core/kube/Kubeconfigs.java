package io.choperator.core.kube;

import io.kubernetes.client.util.KubeConfig;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a list of kubeconfig files as kubectl does: the first to define a name wins. */
final class Kubeconfigs {
    private Kubeconfigs() {}

    static KubeConfig merge(List<Path> files, @Nullable String context) {
        Map<Path, KubeConfig> parts = new LinkedHashMap<>();
        files.stream().filter(Files::exists).forEach(file -> parts.put(file, load(file)));
        if (parts.isEmpty()) {
            throw KubeConnection.unusable("no kubeconfig at " + files, null);
        }
        String name = Stream.concat(
                        Stream.ofNullable(context), parts.values().stream().map(KubeConfig::getCurrentContext))
                .filter(candidate -> candidate != null && !candidate.isEmpty())
                .findFirst()
                .orElseThrow(() -> KubeConnection.unusable("no current context in " + files, null));
        KubeConfig merged = new KubeConfig(
                gather(parts, KubeConfig::getContexts),
                gather(parts, KubeConfig::getClusters),
                gather(parts, KubeConfig::getUsers));
        if (!merged.setContext(name)) {
            throw KubeConnection.unusable("no context " + name + " in " + files, null);
        }
        // Relative paths of certificates and plugins start at the file that defines the context.
        parts.entrySet().stream()
                .filter(part -> part.getValue().setContext(name))
                .findFirst()
                .ifPresent(part -> merged.setFile(part.getKey().toAbsolutePath().toFile()));
        return merged;
    }

    @SuppressWarnings("NonApiType") // KubeConfig's constructor takes ArrayLists.
    private static ArrayList<Object> gather(Map<Path, KubeConfig> parts, Function<KubeConfig, List<Object>> section) {
        return parts.values().stream()
                .map(section)
                .filter(Objects::nonNull)
                .flatMap(List::stream)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static KubeConfig load(Path file) {
        try (Reader reader = Files.newBufferedReader(file)) {
            return KubeConfig.loadKubeConfig(reader);
        } catch (IOException e) {
            throw KubeConnection.unusable("cannot read " + file, e);
        } catch (RuntimeException e) {
            // The parser's message quotes the file, which holds credentials.
            throw KubeConnection.unusable(file + " is not a kubeconfig", null);
        }
    }
}
