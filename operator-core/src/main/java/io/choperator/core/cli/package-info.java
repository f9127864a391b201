/** The commands that people run. */
@NullMarked
package io.choperator.core.cli;

import org.jspecify.annotations.NullMarked;
