/** What a Keeper ensemble says of itself, and the next safe step towards its spec. */
@NullMarked
package io.choperator.chk.quorum;

import org.jspecify.annotations.NullMarked;
