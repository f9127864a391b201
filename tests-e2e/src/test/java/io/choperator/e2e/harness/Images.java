package io.choperator.e2e.harness;

/** The images that scenarios run. */
public final class Images {
    private static final boolean TESTBED = "testbed".equals(System.getProperty("e2e"));

    /** Current SQL and config. On the testbed it cannot replicate. */
    public static final String CURRENT = "clickhouse/clickhouse-server:26.7";

    /** A server that replicates. On the testbed that is an old one. */
    public static final String REPLICATING = TESTBED ? "clickhouse/clickhouse-server:18.16" : CURRENT;

    public static final String KEEPER = "clickhouse/clickhouse-keeper:26.7";

    /** Has a shell and curl. */
    public static final String CURL = TESTBED ? "debian:bookworm" : "curlimages/curl:8.11.1";

    private Images() {}
}
