/** The schema of a ClickHouseKeeperInstallation. */
@NullMarked
package io.choperator.chk.spec;

import org.jspecify.annotations.NullMarked;
