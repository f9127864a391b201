package io.choperator.chk.render;

import io.choperator.core.kube.KubeObject;
import io.choperator.core.render.Rendered;
import io.choperator.core.render.Rendering;
import java.util.List;
import java.util.function.Function;

/**
 * What a ClickHouseKeeperInstallation asks for.
 *
 * @param rendering its common ConfigMap lists every member of the spec
 * @param members one for each host, in the same order
 * @param commonConfig the common ConfigMap with another Raft list, for the steps of a resize
 */
public record ChkRendering(
        Rendering rendering, List<RaftServer> members, Function<List<RaftServer>, KubeObject> commonConfig)
        implements Rendered {}
