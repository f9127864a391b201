package io.choperator.chk;

import io.choperator.core.kube.InstallationKind;
import io.choperator.core.kube.ResourceType;
import io.choperator.core.pass.InstallationReconciler;
import io.choperator.core.runtime.OperatorContext;
import io.choperator.core.runtime.OperatorModule;
import io.choperator.core.runtime.Reconciler;
import java.util.List;

/** Plugs ClickHouseKeeperInstallations into the operator. */
public final class ChkModule implements OperatorModule {
    @Override
    public InstallationKind kind() {
        return ChkKinds.INSTALLATION;
    }

    @Override
    public List<ResourceType> references() {
        return List.of();
    }

    @Override
    public Reconciler reconciler(OperatorContext context) {
        return new InstallationReconciler<>(new ChkReconciler(context.config()), context);
    }
}
