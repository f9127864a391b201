/** The schema of a ClickHouseInstallation and the merging of its templates. */
@NullMarked
package io.choperator.chi.spec;

import org.jspecify.annotations.NullMarked;
