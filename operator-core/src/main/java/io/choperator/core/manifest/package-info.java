/** YAML and JSON files, read as kubectl reads them, with the line of every value. */
@NullMarked
package io.choperator.core.manifest;

import org.jspecify.annotations.NullMarked;
