package io.choperator.core.spec;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** A shard. Its tree is a missing node if the layout only counts it. */
public record ShardSpec(String name, int index, JsonNode json, Template service, List<HostSpec> hosts) {}
