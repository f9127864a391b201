/** The state of a host, and which hosts may be disturbed now. */
@NullMarked
package io.choperator.core.rollout;

import org.jspecify.annotations.NullMarked;
