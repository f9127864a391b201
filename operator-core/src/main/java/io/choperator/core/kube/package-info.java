/** The only code that talks to the API server. */
@NullMarked
package io.choperator.core.kube;

import org.jspecify.annotations.NullMarked;
