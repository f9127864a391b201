/** The objects and config of a ClickHouseInstallation. */
@NullMarked
package io.choperator.chi.render;

import org.jspecify.annotations.NullMarked;
