package io.choperator.core.kube;

/** Where an object lives. The namespace is empty for a cluster-scoped one. */
public record ObjectKey(String namespace, String name) {
    @Override
    public String toString() {
        return namespace.isEmpty() ? name : namespace + "/" + name;
    }
}
