package io.quorate.node.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.PeriodicTasks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Plain sockets stand in for the two engines. DeploymentIT and NetworksIT have real ones. */
class PeerLinksIT {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final String PEER = "a".repeat(40);
  private static final String STRANGER = "b".repeat(40);

  @AutoClose private final ServerSocket engine = listener();
  @AutoClose private final ServerSocket peer = listener();
  private final int port = freePort();
  private final java.util.concurrent.atomic.AtomicReference<Set<String>> connected =
      new java.util.concurrent.atomic.AtomicReference<>(Set.of());

  @AutoClose
  private final PeerLinks links =
      new PeerLinks(
          new PeerLinks.Settings(
              new InetSocketAddress(LOOPBACK, port),
              engine.getLocalPort(),
              List.of(PeerAddress.parse(PEER + "@localhost:" + peer.getLocalPort())),
              0),
          Duration.ZERO,
          connected::get,
          Environment.SYSTEM);

  @AutoClose
  private final PeriodicTasks ticks =
      new PeriodicTasks(Environment.SYSTEM.scheduler(), Throwable::printStackTrace);

  @Test
  void aSilentLinkIsEndedAtBothEndsAndDialledAnew() throws IOException {
    start();
    try (Socket remote = accept(peer);
        Socket local = accept(engine)) {
      assertJoined(remote, local);
      assertThat(List.of(links.admits(PEER), links.admits(STRANGER))).containsExactly(true, false);
      assertThat(local.getInputStream().read()).isEqualTo(-1);
      assertThatThrownBy(remote.getInputStream()::read).hasMessageContaining("reset");
    }
    try (Socket remote = accept(peer);
        Socket local = accept(engine)) {
      assertJoined(remote, local);
    }
  }

  @Test
  void aPeerThatDialsIsPassedToTheEngineWhoeverItIs() throws IOException {
    connected.set(Set.of(PEER));
    start();
    try (Socket remote = new Socket(LOOPBACK, port);
        Socket local = accept(engine)) {
      assertJoined(remote, local);
      assertThat(links.admits(STRANGER)).isTrue();
      try (Socket oneTooMany = new Socket(LOOPBACK, port)) {
        assertThat(oneTooMany.getInputStream().read()).isEqualTo(-1);
      }
    }
  }

  /** The first connection to the engine only finds out that it is there. */
  private void start() throws IOException {
    links.tick();
    accept(engine).close();
    ticks.every(Duration.ofMillis(50), links::tick);
  }

  private static void assertJoined(Socket one, Socket other) throws IOException {
    one.getOutputStream().write(1);
    other.getOutputStream().write(2);
    assertThat(List.of(one.getInputStream().read(), other.getInputStream().read()))
        .containsExactly(2, 1);
  }

  private static Socket accept(ServerSocket server) throws IOException {
    Socket socket = server.accept();
    socket.setSoTimeout(server.getSoTimeout());
    return socket;
  }

  private static int freePort() {
    try (ServerSocket probe = listener()) {
      return probe.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ServerSocket listener() {
    try {
      ServerSocket server = new ServerSocket(0, 0, LOOPBACK);
      server.setSoTimeout(60_000);
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
