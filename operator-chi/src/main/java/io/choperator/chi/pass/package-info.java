/** A ClickHouseInstallation's steps: config, joining, rolls, scale-in and deletion. */
@NullMarked
package io.choperator.chi.pass;

import org.jspecify.annotations.NullMarked;
