package io.choperator.core.render;

import io.choperator.core.kube.KubeObject;

/**
 * One of a host's volume claims, whichever provisioner the spec names.
 *
 * @param claim the claim as it should stand, with its final name and the reclaimPolicy label
 * @param holdsData it is mounted at the server's data path
 */
public record DesiredClaim(KubeObject claim, boolean holdsData) {}
