package io.choperator.chi.spec;

/** What a new host copies: from its own shard's replicas, and from other shards. */
public record SchemaPolicy(boolean fromReplicas, FromShards fromShards) {
    public enum FromShards {
        NONE,
        DISTRIBUTED_TABLES_ONLY,
        ALL
    }
}
