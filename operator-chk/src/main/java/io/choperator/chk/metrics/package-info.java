/** Keeper's own figures as Prometheus series. */
@NullMarked
package io.choperator.chk.metrics;

import org.jspecify.annotations.NullMarked;
