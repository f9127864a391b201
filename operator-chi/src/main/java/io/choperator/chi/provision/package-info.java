/** Declared databases, roles, users and object stores: created, confirmed on every host, and reported. */
@NullMarked
package io.choperator.chi.provision;

import org.jspecify.annotations.NullMarked;
