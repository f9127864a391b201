package io.choperator.launcher;

import java.net.URL;
import org.springframework.boot.loader.launch.JarLauncher;
import org.springframework.boot.loader.launch.LaunchedClassLoader;
import org.springframework.boot.loader.net.protocol.Handlers;

/** Spring Boot's class loader for {@code BOOT-INF}, with a parent that cannot see the copies at the jar's root. */
final class NestedJars extends JarLauncher {
    private NestedJars() throws Exception {}

    static ClassLoader open() {
        try {
            Handlers.register();
            NestedJars jars = new NestedJars();
            URL[] urls = jars.getClassPathUrls().toArray(new URL[0]);
            return new LaunchedClassLoader(
                    jars.isExploded(), jars.getArchive(), urls, ClassLoader.getPlatformClassLoader());
        } catch (Exception e) {
            throw new IllegalStateException("cannot open the libraries in the jar", e);
        }
    }
}
