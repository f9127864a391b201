/** Starts the executable jar. The image has plain jars on its class path and does without. */
@NullMarked
package io.choperator.launcher;

import org.jspecify.annotations.NullMarked;
