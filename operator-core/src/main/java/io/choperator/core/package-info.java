/** The entry point. */
@NullMarked
package io.choperator.core;

import org.jspecify.annotations.NullMarked;
