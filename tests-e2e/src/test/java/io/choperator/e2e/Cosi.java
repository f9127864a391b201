package io.choperator.e2e;

import io.choperator.core.kube.Json;
import io.choperator.core.kube.KubeObject;
import io.choperator.core.kube.ResourceType;
import io.choperator.e2e.harness.Api;
import io.choperator.e2e.harness.Await;
import io.choperator.e2e.harness.Namespace;
import io.choperator.e2e.harness.Operator;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Plays the part of COSI's controller and driver for the store {@code cold} of the installation {@code shop}. */
record Cosi(Api api, Namespace ns) {
    static final String NAME = "chi-shop-bucket-cold";
    static final ResourceType CLAIM = ResourceType.of("objectstorage.k8s.io/v1alpha1", "BucketClaim");
    static final ResourceType ACCESS = ResourceType.of(CLAIM.apiVersion(), "BucketAccess");

    private static final ResourceType BUCKET = new ResourceType(CLAIM.apiVersion(), "Bucket", "buckets", false);
    private static final List<ResourceType> KINDS = List.of(CLAIM, ACCESS, BUCKET);
    private static final String RBAC = "rbac.authorization.k8s.io/v1";
    private static final String ROLE = "e2e-cosi";

    /** The CRDs, and the rights that the chart's cosi.readBuckets and cosi.repairClaims give. */
    void install() {
        api.apply("", """
                apiVersion: %1$s
                kind: ClusterRole
                metadata: { name: %2$s }
                rules:
                  - { apiGroups: [objectstorage.k8s.io], resources: [buckets], verbs: [get, list, watch] }
                  - { apiGroups: [objectstorage.k8s.io], resources: [bucketclaims/status], verbs: [patch] }
                ---
                apiVersion: %1$s
                kind: ClusterRoleBinding
                metadata: { name: %2$s }
                roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %2$s }
                subjects: [{ kind: ServiceAccount, namespace: %3$s, name: %4$s }]
                """.formatted(RBAC, ROLE, Operator.NAMESPACE, Operator.NAME));
        for (ResourceType type : KINDS) {
            api.apply("", """
                    apiVersion: apiextensions.k8s.io/v1
                    kind: CustomResourceDefinition
                    metadata:
                      name: %1$s.objectstorage.k8s.io
                      annotations: { api-approved.kubernetes.io: "unapproved, a test's stand-in" }
                    spec:
                      group: objectstorage.k8s.io
                      scope: %3$s
                      names: { plural: %1$s, kind: %2$s }
                      versions:
                        - name: v1alpha1
                          served: true
                          storage: true
                          subresources: { status: {} }
                          schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
                    """.formatted(type.plural(), type.kind(), type.namespaced() ? "Namespaced" : "Cluster"));
        }
        KINDS.forEach(type -> Await.eventually(() -> api.list(type, "", "")));
    }

    void uninstall() {
        for (String kind : List.of("ClusterRoleBinding", "ClusterRole")) {
            api.delete(new ResourceType(RBAC, kind, ResourceType.of(RBAC, kind).plural(), false), "", ROLE);
        }
        List<String> crds =
                KINDS.stream().map(type -> type.plural() + "." + type.group()).toList();
        crds.forEach(crd -> api.delete(ResourceType.CRD, "", crd));
        crds.forEach(crd -> Await.until(
                crd + " is gone", () -> api.find(ResourceType.CRD, "", crd).isEmpty()));
    }

    /** Makes the claim's Bucket ready and leaves the claim unready, as COSI 0.2 can. */
    KubeObject makeBucket() {
        KubeObject claim = ns.awaitObject(CLAIM, NAME);
        String bucket = "bucket-" + claim.uid();
        api.apply(
                "",
                "{apiVersion: %s, kind: Bucket, metadata: {name: %s}, spec: {bucketClaim: {uid: '%s'}}}"
                        .formatted(BUCKET.apiVersion(), bucket, claim.uid()));
        ns.patch(CLAIM, NAME + "/status", "status: {bucketReady: false, bucketName: %s}", bucket);
        api.patch(BUCKET, "", bucket + "/status", "status: {bucketReady: true}");
        return claim;
    }

    void markClaimReady() {
        ns.patch(CLAIM, NAME + "/status", "status: {bucketReady: true}");
    }

    void grant(String endpoint, String bucket, String keyId, String key) {
        ObjectNode info = Json.object();
        info.putObject("spec")
                .put("bucketName", bucket)
                .putObject("secretS3")
                .put("endpoint", endpoint)
                .put("region", "us-east-1")
                .put("accessKeyID", keyId)
                .put("accessSecretKey", key);
        String secret = Json.text(ns.awaitObject(ACCESS, NAME).spec().path("credentialsSecretName"));
        ns.apply("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {BucketInfo: '%s'}}", secret, info);
        ns.patch(ACCESS, NAME + "/status", "status: {accessGranted: true}");
    }
}
