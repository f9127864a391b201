/** Exports the metrics of ClickHouse servers. */
@NullMarked
package io.choperator.chi.metrics;

import org.jspecify.annotations.NullMarked;
