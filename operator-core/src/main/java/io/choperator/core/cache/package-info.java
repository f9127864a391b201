/** Watches, the caches that they fill, and who is woken by a change. */
@NullMarked
package io.choperator.core.cache;

import org.jspecify.annotations.NullMarked;
