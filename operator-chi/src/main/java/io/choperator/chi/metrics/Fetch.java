package io.choperator.chi.metrics;

/** The groups of series that are read from a server, and that fail, on their own. */
enum Fetch {
    METRICS("system.metrics"),
    REPLICAS("system.replicas"),
    DISKS("system.disks"),
    MUTATIONS("system.mutations"),
    PARTS("system parts"),
    TABLE_SIZES("table sizes"),
    DETACHED_PARTS("system.detached_parts");

    private final String type;

    Fetch(String type) {
        this.type = type;
    }

    /** The value of the label {@code fetch_type}. */
    String type() {
        return type;
    }
}
