/** What the status command asks Keeper members. */
@NullMarked
package io.choperator.chk.inspect;

import org.jspecify.annotations.NullMarked;
