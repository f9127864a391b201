package io.choperator.e2e.soak;

import io.choperator.core.kube.KubeObject;
import io.choperator.e2e.harness.Api;
import io.choperator.e2e.harness.Audit;
import io.choperator.e2e.harness.Kinds;
import io.choperator.e2e.harness.Namespace;
import io.choperator.e2e.harness.Operator;
import java.util.List;

/** Makes the API server refuse the operator's writes in one namespace, while that namespace has a label. */
final class Refusals implements AutoCloseable {
    private static final String MESSAGE = "refused by the soak";
    private static final String POLICY = """
            apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicy
            metadata: { name: %1$s }
            spec:
              matchConstraints:
                namespaceSelector: { matchLabels: { refuse: %1$s } }
                resourceRules:
                  - { apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], operations: ["*"], scope: Namespaced }
              validations:
                - { expression: "request.userInfo.username != '%2$s'", reason: Forbidden, message: %3$s }
            ---
            apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicyBinding
            metadata: { name: %1$s }
            spec: { policyName: %1$s, validationActions: [Deny] }
            """;

    private final Api api;
    private final String namespace;
    private final List<KubeObject> objects;

    Refusals(Api api, Namespace ns) {
        this.api = api;
        namespace = ns.name();
        objects = api.apply("", POLICY.formatted(namespace, Operator.USER, MESSAGE));
    }

    static boolean caused(Audit.Request request) {
        return request.message().contains(MESSAGE);
    }

    void set(boolean refusing) {
        api.patch(
                Kinds.NAMESPACE,
                "",
                namespace,
                "metadata: {labels: {refuse: %s}}".formatted(refusing ? namespace : null));
    }

    @Override
    public void close() {
        objects.forEach(api::delete);
    }
}
