package io.choperator.e2e.harness;

import java.nio.file.Path;
import java.util.Optional;

/** What differs between the clusters that the tests run on. */
interface Provider {
    /** Starts the cluster if it is not running, and gives its kubeconfig. */
    Path start();

    /** Makes the operator's image available under this name. */
    void loadOperatorImage(String image);

    /** Sends SIGKILL to a container, where the node can be reached. */
    void kill(String containerId);

    /** The API server's audit log, if it can be read from here. */
    Optional<Path> auditLog();

    /** A folder with kubectl and helm, if they are not on the PATH. */
    default Optional<Path> tools() {
        return Optional.empty();
    }

    static Provider named(String name) {
        return switch (name) {
            case "testbed" -> new TestbedProvider();
            case "k3s" -> new K3sProvider();
            case "kubeconfig" -> new KubeconfigProvider();
            default -> throw new IllegalArgumentException("-De2e must be testbed, k3s or kubeconfig, not " + name);
        };
    }
}
