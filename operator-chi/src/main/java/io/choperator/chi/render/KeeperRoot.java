package io.choperator.chi.render;

import java.util.List;

import java.net.InetSocketAddress;

/**
 * A {@code zookeeper.root}. Servers cannot use it until it exists.
 *
 * @param nodes the ensemble's members that speak plain TCP, by names that resolve from any namespace
 */
public record KeeperRoot(String path, List<InetSocketAddress> nodes) {}
