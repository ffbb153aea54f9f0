package io.quorate.abci;

import java.io.IOException;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channel;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts the engine's connections, a thread each. It outlives an engine, so that the next can
 * connect.
 */
public final class AbciServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AbciServer.class);

  private final Set<Channel> channels = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final Queue<Path> socketFiles = new ConcurrentLinkedQueue<>();
  private final Application application;

  /** Listens at once on Unix sockets and TCP ports, or throws if an address cannot be had. */
  public AbciServer(List<SocketAddress> addresses, Application application) throws IOException {
    this.application = application;
    try {
      for (SocketAddress address : addresses) {
        listen(address);
      }
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private void listen(SocketAddress address) throws IOException {
    ServerSocketChannel listener =
        address instanceof UnixDomainSocketAddress
            ? ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            : ServerSocketChannel.open();
    channels.add(listener);
    if (address instanceof UnixDomainSocketAddress unix) {
      Files.deleteIfExists(unix.getPath());
      listener.bind(unix);
      socketFiles.add(unix.getPath());
      Files.setPosixFilePermissions(unix.getPath(), PosixFilePermissions.fromString("rw-------"));
    } else {
      listener.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address);
    }
    start("abci-listener", () -> accept(listener));
  }

  /** Completes when the server is closed, or with the application's exception that closed it. */
  public CompletableFuture<Boolean> ended() {
    return ended.copy();
  }

  private void accept(ServerSocketChannel listener) {
    try {
      while (true) {
        SocketChannel socket = listener.accept();
        channels.add(socket);
        start("abci-connection", () -> serve(socket));
      }
    } catch (IOException e) {
      ended.completeExceptionally(e);
    }
  }

  private void serve(SocketChannel socket) {
    try (socket) {
      if (socket.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
      }
      new Connection(Channels.newInputStream(socket), Channels.newOutputStream(socket), application)
          .serve();
    } catch (IOException e) {
      if (!ended.isDone()) {
        LOG.info("A connection of the engine ended: {}", e.getMessage());
      }
    } finally {
      channels.remove(socket);
    }
  }

  private void start(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (failed, cause) -> {
          ended.completeExceptionally(cause);
          close();
        });
    thread.start();
  }

  @Override
  public void close() {
    ended.complete(true);
    try {
      for (Channel channel : channels) {
        channel.close();
      }
      for (Path file = socketFiles.poll(); file != null; file = socketFiles.poll()) {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      LOG.warn("A socket did not close: {}", e.getMessage());
    }
  }
}
