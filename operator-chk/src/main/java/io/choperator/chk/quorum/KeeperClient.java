package io.choperator.chk.quorum;

import io.choperator.chk.render.RaftServer;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Talks to one member's client port. A call ends within the timeout. The ZooKeeper library would bring Netty and two
 * threads a session for the sake of one read.
 */
public final class KeeperClient {
    private static final int REPLY_LIMIT = 1 << 16;
    private static final int SESSION_MILLIS = 10_000;
    private static final int GET_DATA = 4;
    private static final int CLOSE_SESSION = -11;
    private static final byte[] CONFIG_PATH = "/keeper/config".getBytes(StandardCharsets.UTF_8);
    private static final Pattern SERVER = Pattern.compile("server\\.(\\d{1,9})=(.+):(\\d{1,5})(;.*)?");

    private final Duration timeout;

    public KeeperClient(Duration timeout) {
        this.timeout = timeout;
    }

    /** The reply to {@code mntr} without the {@code zk_} prefixes; empty if the member has no quorum. */
    public Map<String, String> monitor(InetSocketAddress member) throws IOException {
        String reply = ask(member, "mntr");
        if (reply.isEmpty()) {
            throw new IOException("no reply to mntr");
        }
        Map<String, String> values = new LinkedHashMap<>();
        table(reply).forEach((key, value) -> values.put(key.replaceFirst("^zk_", ""), value));
        return values;
    }

    public static Role roleIn(Map<String, String> monitor) {
        return switch (monitor.getOrDefault("server_state", "")) {
            case "leader", "standalone" -> Role.LEADER;
            case "follower", "observer" -> Role.FOLLOWER;
            default -> Role.NO_QUORUM;
        };
    }

    /** The last log entry that it has committed; empty if it does not offer {@code lgif}. */
    public OptionalLong committedIndex(InetSocketAddress member) throws IOException {
        String index = table(ask(member, "lgif")).getOrDefault("last_committed_log_idx", "");
        return index.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(index)) : OptionalLong.empty();
    }

    public void yieldLead(InetSocketAddress member) throws IOException {
        ask(member, "ydld");
    }

    /** The committed membership, by id. Opening a session is a Raft write, so an answer proves a quorum. */
    public List<RaftServer> membership(InetSocketAddress member) throws IOException {
        try (Socket socket = new Socket()) {
            DataInputStream in = new DataInputStream(connect(socket, member));
            DataOutputStream out = new DataOutputStream(socket.getOutputStream());
            // Protocol version, last zxid, timeout, session id and an empty password.
            send(
                    out,
                    frame(44)
                            .putInt(0)
                            .putLong(0)
                            .putInt(SESSION_MILLIS)
                            .putLong(0)
                            .putInt(16));
            if (receive(in).getInt(4) <= 0) {
                throw new IOException("the session was refused");
            }
            send(
                    out,
                    frame(13 + CONFIG_PATH.length)
                            .putInt(1)
                            .putInt(GET_DATA)
                            .putInt(CONFIG_PATH.length)
                            .put(CONFIG_PATH));
            ByteBuffer reply = receive(in);
            send(out, frame(8).putInt(2).putInt(CLOSE_SESSION));
            in.read();
            int error = reply.getInt(12);
            if (error != 0) {
                throw new IOException("reading /keeper/config failed with code " + error);
            }
            return servers(StandardCharsets.UTF_8
                    .decode(reply.slice(20, reply.getInt(16)))
                    .toString());
        } catch (IndexOutOfBoundsException e) {
            throw new IOException("the reply is not ZooKeeper's protocol", e);
        }
    }

    private static List<RaftServer> servers(String config) throws IOException {
        List<RaftServer> servers = new ArrayList<>();
        for (String line : config.strip().split("\n")) {
            Matcher server = SERVER.matcher(line.strip());
            if (!server.matches()) {
                throw new IOException("/keeper/config has a line that names no server");
            }
            servers.add(new RaftServer(
                    Integer.parseInt(server.group(1)), server.group(2), Integer.parseInt(server.group(3)), false));
        }
        servers.sort(Comparator.comparingInt(RaftServer::id));
        return servers;
    }

    private String ask(InetSocketAddress member, String word) throws IOException {
        try (Socket socket = new Socket()) {
            InputStream in = connect(socket, member);
            socket.getOutputStream().write(word.getBytes(StandardCharsets.US_ASCII));
            return new String(in.readNBytes(REPLY_LIMIT), StandardCharsets.UTF_8);
        }
    }

    /** The stream has one deadline for all reads, so that a member that trickles bytes cannot hold a pass. */
    private InputStream connect(Socket socket, InetSocketAddress member) throws IOException {
        long deadline = System.nanoTime() + timeout.toNanos();
        socket.setTcpNoDelay(true);
        socket.connect(member, (int) timeout.toMillis());
        InputStream in = socket.getInputStream();
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                long left = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
                if (left <= 0) {
                    throw new SocketTimeoutException("Read timed out");
                }
                socket.setSoTimeout((int) left);
                return in.read(buffer, offset, length);
            }
        };
    }

    private static Map<String, String> table(String reply) {
        Map<String, String> values = new LinkedHashMap<>();
        reply.lines()
                .map(line -> line.split("\t", 2))
                .filter(cells -> cells.length == 2)
                .forEach(cells -> values.put(cells[0], cells[1].strip()));
        return values;
    }

    private static ByteBuffer frame(int length) {
        return ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
    }

    private static void send(DataOutputStream out, ByteBuffer frame) throws IOException {
        out.write(frame.array(), frame.arrayOffset(), frame.capacity());
    }

    private static ByteBuffer receive(DataInputStream in) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > REPLY_LIMIT) {
            throw new IOException("the reply is not ZooKeeper's protocol");
        }
        byte[] body = new byte[length];
        in.readFully(body);
        return ByteBuffer.wrap(body);
    }
}
