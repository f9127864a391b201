/** Parsing, validation and inheritance of what every kind of installation declares. */
@NullMarked
package io.choperator.core.spec;

import org.jspecify.annotations.NullMarked;
