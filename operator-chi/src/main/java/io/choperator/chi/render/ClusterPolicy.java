package io.choperator.chi.render;

import io.choperator.chi.spec.SchemaPolicy;
import java.time.Duration;

/**
 * How a cluster is changed, after the cluster's, the installation's and the operator's settings are merged.
 *
 * @param parallelShards how many shards may have a host restarting at once
 */
public record ClusterPolicy(
        SchemaPolicy schema,
        int parallelShards,
        boolean waitForQueries,
        Duration maxReplicaDelay,
        boolean dropReplicaOnDelete) {}
