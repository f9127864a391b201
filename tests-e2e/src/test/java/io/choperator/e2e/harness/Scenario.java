package io.choperator.e2e.harness;

import io.choperator.core.kube.ResourceType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/**
 * The base of every end-to-end test: a cluster with the operator running, and a new namespace for each test.
 *
 * <p>Classes run side by side. One that disturbs the operator or the CRDs must be {@code @Isolated}; both are put
 * back after each of its tests. Any failure is reported with the namespace's resources, pods, events and log lines.
 */
public abstract class Scenario {
    protected static final ResourceType CHI = Kinds.CHI;
    protected static final ResourceType CHK = Kinds.CHK;

    protected final Cluster cluster = Cluster.get();
    protected final Operator operator = cluster.operator();
    protected Namespace ns;

    private final List<Namespace> namespaces = new ArrayList<>();

    @RegisterExtension
    final TestExecutionExceptionHandler diagnosis = (context, failure) -> {
        if (failure instanceof TestAbortedException) {
            throw failure;
        }
        String state = namespaces.stream().map(Diagnosis::of).collect(Collectors.joining());
        throw new AssertionError(failure + "\n" + state, failure);
    };

    @BeforeEach
    final void createNamespace(TestInfo test) {
        operator.ensureInstalled();
        String name = test.getTestClass().orElseThrow().getSimpleName().replaceAll("IT$", "");
        ns = newNamespace(name.toLowerCase(Locale.ROOT));
    }

    @AfterEach
    final void deleteNamespaces() {
        if (!Boolean.getBoolean("e2e.keep")) {
            namespaces.forEach(Namespace::remove);
        }
    }

    /** One more namespace that is removed after the test. Its name is the prefix and a random suffix. */
    protected final Namespace newNamespace(String prefix) {
        return removedAfterwards(Namespace.create(
                cluster, prefix + "-" + UUID.randomUUID().toString().substring(0, 5)));
    }

    /** A namespace that something else has made, removed after the test like the others. */
    protected final Namespace existingNamespace(String name) {
        return removedAfterwards(new Namespace(cluster, name));
    }

    private Namespace removedAfterwards(Namespace namespace) {
        namespaces.add(namespace);
        return namespace;
    }
}
