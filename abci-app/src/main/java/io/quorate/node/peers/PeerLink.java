package io.quorate.node.peers;

import io.quorate.proxy.runtime.Scheduler;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies bytes both ways between the engine and one peer. The two engines encrypt them and prove
 * their ids to each other.
 */
final class PeerLink implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeerLink.class);
  private static final int BUFFER_BYTES = 32 * 1_024;

  /** A write that takes this long has waited for the peer to acknowledge earlier bytes. */
  private static final Duration BLOCKED = Duration.ofMillis(20);

  private final Socket engine;
  private final Socket peer;
  private final Scheduler scheduler;
  private final long opened;
  private volatile long heard;

  PeerLink(Socket engine, Socket peer, Scheduler scheduler) throws IOException {
    this.engine = engine;
    this.peer = peer;
    this.scheduler = scheduler;
    this.opened = scheduler.nanoTime();
    this.heard = opened;
    engine.setTcpNoDelay(true);
    peer.setTcpNoDelay(true);
    // Whatever is unsent when a link ends is of no use, and must not crowd its successor.
    peer.setSoLinger(true, 0);
  }

  void start() {
    scheduler.execute(() -> copy(peer, engine));
    scheduler.execute(() -> copy(engine, peer));
  }

  Duration age() {
    return scheduler.since(opened);
  }

  /** Returns for how long there has been no sign of the peer. */
  Duration silence() {
    return scheduler.since(heard);
  }

  boolean isClosed() {
    return peer.isClosed();
  }

  private void copy(Socket from, Socket to) {
    byte[] buffer = new byte[BUFFER_BYTES];
    try {
      for (int size = from.getInputStream().read(buffer);
          size >= 0;
          size = from.getInputStream().read(buffer)) {
        long began = scheduler.nanoTime();
        to.getOutputStream().write(buffer, 0, size);
        if (from.equals(peer) || scheduler.since(began).compareTo(BLOCKED) > 0) {
          heard = scheduler.nanoTime();
        }
      }
    } catch (IOException e) {
      LOG.debug("The link to {} ended: {}", peer.getRemoteSocketAddress(), e.getMessage());
    } finally {
      close();
    }
  }

  @Override
  public void close() {
    release(engine);
    release(peer);
  }

  static void release(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      LOG.debug("A socket did not close: {}", e.getMessage());
    }
  }
}
