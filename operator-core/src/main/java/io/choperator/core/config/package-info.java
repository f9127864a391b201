/** The operator's settings and how they are loaded. */
@NullMarked
package io.choperator.core.config;

import org.jspecify.annotations.NullMarked;
