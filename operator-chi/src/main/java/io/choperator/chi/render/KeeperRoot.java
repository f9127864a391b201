package io.choperator.chi.render;

import java.net.InetSocketAddress;
import java.util.List;

/**
 * A {@code zookeeper.root}. Servers cannot use it until it exists.
 *
 * @param nodes the ensemble's members that speak plain TCP, by names that resolve from any namespace
 */
public record KeeperRoot(String path, List<InetSocketAddress> nodes) {}
