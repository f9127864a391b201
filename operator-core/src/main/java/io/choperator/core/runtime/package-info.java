/** The running operator: queues, leader election, probes and metrics. */
@NullMarked
package io.choperator.core.runtime;

import org.jspecify.annotations.NullMarked;
