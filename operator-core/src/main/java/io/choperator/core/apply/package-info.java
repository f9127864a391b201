/** Compares live objects with wanted ones and makes the writes: drift, adoption and removal. */
@NullMarked
package io.choperator.core.apply;

import org.jspecify.annotations.NullMarked;
