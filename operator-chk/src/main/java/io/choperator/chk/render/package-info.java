/** The objects and config of a ClickHouseKeeperInstallation. */
@NullMarked
package io.choperator.chk.render;

import org.jspecify.annotations.NullMarked;
