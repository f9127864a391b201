/** What the status command asks ClickHouse servers. */
@NullMarked
package io.choperator.chi.inspect;

import org.jspecify.annotations.NullMarked;
