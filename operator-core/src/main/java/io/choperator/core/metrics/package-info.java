/** Prometheus' text format, and the labels of a resource's series. */
@NullMarked
package io.choperator.core.metrics;

import org.jspecify.annotations.NullMarked;
