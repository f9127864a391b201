/** Conditions, the status fields and the status ConfigMap. */
@NullMarked
package io.choperator.core.status;

import org.jspecify.annotations.NullMarked;
