/** Copies a schema to a new or rebuilt host. */
@NullMarked
package io.choperator.chi.schema;

import org.jspecify.annotations.NullMarked;
