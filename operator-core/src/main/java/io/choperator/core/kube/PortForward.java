package io.choperator.core.kube;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import okhttp3.Response;
import okhttp3.WebSocket;
import okhttp3.WebSocketListener;
import okio.Buffer;
import okio.ByteString;
import org.jspecify.annotations.Nullable;

/** A loopback port whose connections reach a pod's port through the API server. For commands outside the cluster. */
public final class PortForward implements AutoCloseable {
    private static final int DATA_CHANNEL = 0;
    private static final int ERROR_CHANNEL = 1;
    private static final int PORT_PREFIX_BYTES = 2;
    private static final int CHUNK_BYTES = 16 << 10;

    private final Transport transport;
    private final ApiRequest request;
    private final ServerSocket listener;
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String failure;

    private PortForward(Transport transport, ApiRequest request) throws IOException {
        this.transport = transport;
        this.request = request;
        this.listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    }

    static PortForward open(Transport transport, ObjectKey pod, int port) throws IOException {
        PortForward forward = new PortForward(
                transport,
                ApiRequest.toObject("forward a port to", "GET", ResourceType.POD, pod, "/portforward")
                        .with("ports", String.valueOf(port)));
        inBackground(forward::acceptAll);
        return forward;
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    /** Why a connection did not reach the pod. Its client sees only that it was closed. */
    public Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public void close() {
        closeQuietly(listener);
        connections.forEach(PortForward::closeQuietly);
    }

    private void acceptAll() {
        try {
            while (!listener.isClosed()) {
                Socket local = listener.accept();
                connections.add(local);
                inBackground(() -> relay(local));
            }
        } catch (IOException closed) {
            close();
        }
    }

    private void relay(Socket local) {
        WebSocket remote = null;
        try {
            local.setTcpNoDelay(true);
            remote = transport.channels(request, new Replies(local));
            byte[] chunk = new byte[CHUNK_BYTES];
            for (int count = local.getInputStream().read(chunk);
                    count >= 0;
                    count = local.getInputStream().read(chunk)) {
                remote.send(new Buffer()
                        .writeByte(DATA_CHANNEL)
                        .write(chunk, 0, count)
                        .readByteString());
            }
        } catch (KubeException e) {
            failure = e.getMessage();
        } catch (IOException closed) {
            // The client has gone, or this forward was closed.
        } finally {
            connections.remove(local);
            closeQuietly(local);
            if (remote != null) {
                remote.cancel();
            }
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "port-forward");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // Nothing more can be done with it.
        }
    }

    /** Each message starts with its channel's number, and each channel with the port's. */
    private final class Replies extends WebSocketListener {
        private final Socket local;
        private final Set<Integer> started = new HashSet<>();

        Replies(Socket local) {
            this.local = local;
        }

        @Override
        public void onMessage(WebSocket remote, ByteString message) {
            if (message.size() == 0) {
                return;
            }
            int channel = message.getByte(0);
            ByteString payload = message.substring(started.add(channel) ? 1 + PORT_PREFIX_BYTES : 1);
            if (channel == ERROR_CHANNEL && payload.size() > 0) {
                String error = payload.utf8().strip();
                failure = error.contains("connection refused")
                        ? "nothing listens on port " + request.query().get("ports")
                        : error;
                return;
            }
            try {
                payload.write(local.getOutputStream());
            } catch (IOException clientGone) {
                remote.cancel();
            }
        }

        @Override
        public void onClosing(WebSocket remote, int code, String reason) {
            endOfReplies();
        }

        @Override
        public void onFailure(WebSocket remote, Throwable cause, @Nullable Response response) {
            // An open stream often ends without a closing frame, which is no failure.
            if (started.isEmpty() && !local.isClosed()) {
                failure = Transport.upgradeFailure(request, cause, response).getMessage();
            }
            endOfReplies();
        }

        private void endOfReplies() {
            try {
                local.shutdownOutput();
            } catch (IOException clientGone) {
                closeQuietly(local);
            }
        }
    }
}
