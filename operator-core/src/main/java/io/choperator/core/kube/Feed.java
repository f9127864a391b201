package io.choperator.core.kube;

import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Lists and watches, from which caches are filled. Both throw {@link KubeException} on failure. */
public interface Feed {
    /** No watch lasts longer than this, even if the server never ends it. */
    Duration WATCH_LIMIT = Transport.WATCH_LIMIT;

    /**
     * The objects to follow. An empty namespace means all of them, and an empty selector every object.
     *
     * @param changesOnly list nothing, and watch only metadata
     */
    record Source(ResourceType type, String namespace, String labelSelector, boolean changesOnly) {
        @Override
        public String toString() {
            return type.plural()
                    + (namespace.isEmpty() ? "" : " in " + namespace)
                    + (labelSelector.isEmpty() ? "" : " with " + labelSelector);
        }
    }

    enum Change {
        ADDED,
        MODIFIED,
        DELETED,
        BOOKMARK
    }

    /** Hands over every object, page by page, and returns the resourceVersion to watch from. */
    String list(Source source, Consumer<KubeObject> objects);

    /** Hands over the changes after a resourceVersion, and returns when the server ends the watch. */
    void watch(Source source, String resourceVersion, BiConsumer<Change, KubeObject> changes);
}
