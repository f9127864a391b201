package io.choperator.core.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.stream.Stream;

/** The config folder on the class path, be it a directory, a jar or a jar inside the application's jar. */
final class ShippedFiles {
    static final String CONFIG = "config.yaml";
    private static final String ROOT = "config/";

    private final List<String> paths;

    ShippedFiles() {
        URL config = resource(CONFIG);
        try {
            paths = config.getProtocol().equals("file") ? inDirectory(config) : inJar(config);
        } catch (IOException | URISyntaxException e) {
            throw new IllegalStateException("cannot list the shipped config at " + config, e);
        }
    }

    String text(String path) {
        try (InputStream in = resource(path).openStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Map<String, String> xmlIn(String folder) {
        Map<String, String> files = new TreeMap<>();
        for (String path : paths) {
            if (path.startsWith(folder + "/") && path.endsWith(".xml")) {
                files.put(path.substring(folder.length() + 1), text(path));
            }
        }
        return files;
    }

    private static URL resource(String path) {
        return Objects.requireNonNull(ShippedFiles.class.getResource("/" + ROOT + path), ROOT + path);
    }

    private static List<String> inDirectory(URL config) throws IOException, URISyntaxException {
        Path root = Objects.requireNonNull(Path.of(config.toURI()).getParent());
        try (Stream<Path> files = Files.walk(root)) {
            return files.map(file -> root.relativize(file).toString().replace('\\', '/'))
                    .toList();
        }
    }

    private static List<String> inJar(URL config) throws IOException {
        // The jar is the class loader's cached one, so it stays open.
        return ((JarURLConnection) config.openConnection())
                .getJarFile().stream()
                        .map(JarEntry::getName)
                        .filter(name -> name.startsWith(ROOT))
                        .map(name -> name.substring(ROOT.length()))
                        .toList();
    }
}
