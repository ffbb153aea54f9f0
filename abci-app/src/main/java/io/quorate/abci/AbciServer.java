package io.quorate.abci;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts the engine's connections, a thread each. It outlives an engine, so that the next can
 * connect.
 */
public final class AbciServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AbciServer.class);

  private final ServerSocket listener = new ServerSocket();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final Application application;

  /** Listens at once, or throws if the address cannot be had. */
  public AbciServer(InetSocketAddress address, Application application) throws IOException {
    this.application = application;
    try {
      listener.setReuseAddress(true);
      listener.bind(address);
    } catch (IOException e) {
      listener.close();
      throw e;
    }
    start("abci-listener", this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Completes when the server is closed, or with the application's exception that closed it. */
  public CompletableFuture<Boolean> ended() {
    return ended.copy();
  }

  private void accept() {
    try {
      while (true) {
        Socket socket = listener.accept();
        sockets.add(socket);
        start("abci-" + socket.getPort(), () -> serve(socket));
      }
    } catch (IOException e) {
      ended.completeExceptionally(e);
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      new Connection(socket.getInputStream(), socket.getOutputStream(), application).serve();
    } catch (IOException e) {
      if (!ended.isDone()) {
        LOG.info(
            "The connection from {} ended: {}", socket.getRemoteSocketAddress(), e.getMessage());
      }
    } finally {
      sockets.remove(socket);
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
      listener.close();
      for (Socket socket : sockets) {
        socket.close();
      }
    } catch (IOException e) {
      LOG.warn("A socket did not close: {}", e.getMessage());
    }
  }
}
