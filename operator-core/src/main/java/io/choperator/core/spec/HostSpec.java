package io.choperator.core.spec;

import java.util.Map;

/**
 * A host, with all that it inherits.
 *
 * @param path the most specific field that declares it
 * @param ports by name; only those that it has
 * @param settings those of its cluster, its shard or replica, and its own
 * @param files those of its own config folder
 */
public record HostSpec(
        String path,
        String cluster,
        String shard,
        String replica,
        String name,
        Position position,
        boolean secure,
        Map<String, Integer> ports,
        Settings settings,
        Settings files,
        Template pod,
        Template dataClaim,
        Template logClaim,
        Template service) {

    /** Indexes, all from 0. The last two are running numbers of hosts. */
    public record Position(int cluster, int shard, int replica, int inCluster, int inInstallation) {}

    /** The port's number; 0 if the host lacks it. */
    public int port(String portName) {
        return ports.getOrDefault(portName, 0);
    }
}
