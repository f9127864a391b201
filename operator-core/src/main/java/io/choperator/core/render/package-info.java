/** Pure builders of names, config files and Kubernetes objects. */
@NullMarked
package io.choperator.core.render;

import org.jspecify.annotations.NullMarked;
