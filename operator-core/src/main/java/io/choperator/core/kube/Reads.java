package io.choperator.core.kube;

import java.util.List;
import java.util.Optional;

/**
 * What a pass reads. In the operator these come from caches that include its own writes, and a later change to
 * anything that was asked for, present or not, wakes the resource. A read that cannot be answered throws
 * {@link KubeException}: unknown is never absent.
 */
public interface Reads {
    /** A Secret or an object of a watched custom kind. */
    Optional<KubeObject> find(ResourceType type, ObjectKey key);

    /** Every object of a watched custom kind, in all watched namespaces. */
    List<KubeObject> all(ResourceType type);

    /** The objects of the kinds in {@link ResourceType#CHILDREN} that carry the installation's labels. */
    List<KubeObject> children(InstallationKind kind, ObjectKey installation);
}
