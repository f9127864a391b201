/** As much of the ZooKeeper protocol as the operator needs. */
@NullMarked
package io.choperator.core.zookeeper;

import org.jspecify.annotations.NullMarked;
