package io.choperator.chk.render;

/** An entry of {@code raft_configuration}. */
public record RaftServer(int id, String hostname, int port, boolean startAsFollower) {}
