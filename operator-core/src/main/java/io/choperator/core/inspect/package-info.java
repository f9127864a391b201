/** A look at an installation's hosts from outside the cluster. */
@NullMarked
package io.choperator.core.inspect;

import org.jspecify.annotations.NullMarked;
