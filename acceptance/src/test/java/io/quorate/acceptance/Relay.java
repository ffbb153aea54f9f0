package io.quorate.acceptance;

import io.quorate.proxy.Environment;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** One link between two processes on loopback, which a story can break. */
final class Relay implements AutoCloseable {
  /** Passes the answers of the far side on. */
  interface Pump {
    void run(InputStream from, OutputStream to) throws IOException;
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean broken;

  Relay(int target) throws IOException {
    threads.execute(() -> accept(target, this::copy));
  }

  Relay(int target, Pump answers) throws IOException {
    threads.execute(() -> accept(target, answers));
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Holds every byte back, as a link that loses packets does. */
  void stall() {
    broken = true;
  }

  /** Also ends the connections. */
  void cut() {
    stall();
    sockets.forEach(this::drop);
  }

  void heal() {
    broken = false;
  }

  private void accept(int target, Pump answers) {
    while (!listener.isClosed()) {
      Socket near = null;
      try {
        near = listener.accept();
        Socket far = new Socket(InetAddress.getLoopbackAddress(), target);
        pump(near, far, this::copy);
        pump(far, near, answers);
      } catch (IOException nobodyThere) {
        Optional.ofNullable(near).ifPresent(this::drop);
      }
    }
  }

  private void pump(Socket from, Socket to, Pump pump) throws IOException {
    from.setTcpNoDelay(true);
    sockets.add(from);
    threads.execute(
        () -> {
          try {
            pump.run(from.getInputStream(), to.getOutputStream());
          } catch (IOException ended) {
            drop(to);
          } finally {
            Stream.of(from, to).forEach(this::drop);
          }
        });
  }

  private void copy(InputStream from, OutputStream to) throws IOException {
    byte[] buffer = new byte[1 << 16];
    for (int count = from.read(buffer);
        count >= 0 && Environment.SYSTEM.deadline(User.PATIENCE).await(() -> !broken);
        count = from.read(buffer)) {
      to.write(buffer, 0, count);
    }
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    sockets.forEach(this::drop);
    threads.shutdownNow();
  }
}
