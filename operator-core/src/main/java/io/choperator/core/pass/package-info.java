/** The steps of a pass that every kind of installation shares. */
@NullMarked
package io.choperator.core.pass;

import org.jspecify.annotations.NullMarked;
