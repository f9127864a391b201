/** Statements to ClickHouse servers, and what their answers mean. */
@NullMarked
package io.choperator.chi.sql;

import org.jspecify.annotations.NullMarked;
