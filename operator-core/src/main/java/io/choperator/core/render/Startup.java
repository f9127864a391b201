package io.choperator.core.render;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the user's spec says a server starts with. None of the operator's own defaults is in it, so an operator
 * upgrade restarts nothing. Digests of it are stored on live pods: what a given spec yields here must never change.
 *
 * @param pod the pod template as the user means it: its own labels, annotations and spec with macros expanded, the
 *     image, and the mounts of claims and Secret files. Altinity's operator makes a superset of it.
 * @param values the other inputs by name, as text: {@code settings/KEY}, {@code files/KEY}, {@code profiles/KEY},
 *     {@code zookeeper}, {@code ports}, {@code placement}, {@code troubleshoot}. A Secret's value stands as a keyed
 *     digest.
 * @param needsRestart whether a change to the value of this name takes a restart
 * @param requiredEnv entries that the main container must have because its config reads them with {@code from_env}
 */
public record Startup(
        ObjectNode pod, Map<String, String> values, Predicate<String> needsRestart, List<ObjectNode> requiredEnv) {}
