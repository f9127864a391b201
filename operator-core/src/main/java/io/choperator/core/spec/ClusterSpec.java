package io.choperator.core.spec;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** A cluster, with its hosts both by shard and in one list. */
public record ClusterSpec(
        String path,
        String name,
        int index,
        JsonNode json,
        Template service,
        List<ShardSpec> shards,
        List<HostSpec> hosts) {}
