package io.choperator.launcher;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The jar's entry point. Opening the jars in {@code BOOT-INF/lib} takes about as long as all of {@code render}, so
 * what that command needs is also unpacked at the jar's root. The other commands use the nested jars alone.
 */
public final class Launcher {
    private static final List<String> STARTED_FROM_ROOT = List.of("render", "--version");

    private Launcher() {}

    public static void main(String[] args) throws Exception {
        boolean fromRoot = args.length > 0 && STARTED_FROM_ROOT.contains(args[0]);
        ClassLoader loader = fromRoot ? new RootFirst() : NestedJars.open();
        Thread.currentThread().setContextClassLoader(loader);
        loader.loadClass("io.choperator.core.Main")
                .getMethod("main", String[].class)
                .invoke(null, (Object) args);
    }

    /** A class that is not at the root is slow to come, but never missing. */
    private static final class RootFirst extends URLClassLoader {
        private @Nullable ClassLoader nested;

        RootFirst() {
            super(
                    new URL[] {
                        Launcher.class.getProtectionDomain().getCodeSource().getLocation()
                    },
                    ClassLoader.getPlatformClassLoader());
        }

        @Override
        protected synchronized Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                return super.findClass(name);
            } catch (ClassNotFoundException notAtRoot) {
                if (nested == null) {
                    nested = NestedJars.open();
                }
                return nested.loadClass(name);
            }
        }
    }
}
