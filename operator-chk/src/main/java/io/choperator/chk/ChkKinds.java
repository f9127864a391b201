package io.choperator.chk;

import io.choperator.core.kube.InstallationKind;
import io.choperator.core.kube.ResourceType;

/** The custom kinds that this module reads. */
public final class ChkKinds {
    public static final InstallationKind INSTALLATION = new InstallationKind(
            ResourceType.of("clickhouse-keeper.altinity.com/v1", "ClickHouseKeeperInstallation"), "chk");

    private ChkKinds() {}
}
