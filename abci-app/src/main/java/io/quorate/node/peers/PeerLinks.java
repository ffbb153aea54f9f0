package io.quorate.node.peers;

import io.quorate.protocol.InputException;
import io.quorate.proxy.Environment;
import io.quorate.proxy.rpc.NodeFailure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens and dials in the engine's place.
 *
 * <p>Left to itself, the engine looks a name up only once, waits ever longer between its attempts,
 * gives up after a day, and keeps a dead connection for minutes. So it listens on loopback alone
 * and dials nobody. Its handshake is the same from both ends, which lets this class join any two
 * engines: each sees a peer that has dialled it.
 */
public final class PeerLinks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeerLinks.class);
  private static final int CONNECT_MILLIS = 3_000;

  /** An engine answers on its RPC port a moment before it listens for peers. */
  private static final int TICKS_TO_START = 20;

  /** Longer than the engine allows a new connection, until it asks whether to admit that peer. */
  private static final Duration HANDSHAKE = Duration.ofSeconds(8);

  /**
   * Where the links lead.
   *
   * @param listen where peers dial this node
   * @param enginePort where the engine listens on loopback
   * @param mostOthers how many connections the engine takes beside one for each of the peers
   */
  public record Settings(
      InetSocketAddress listen, int enginePort, List<PeerAddress> peers, int mostOthers) {}

  private final Settings settings;
  private final Duration longestSilence;
  private final Supplier<Set<String>> connected;
  private final Environment environment;
  private final Set<PeerLink> links = ConcurrentHashMap.newKeySet();
  private final Map<PeerAddress, PeerLink> dialled = new ConcurrentHashMap<>();
  private final Set<PeerAddress> dialling = ConcurrentHashMap.newKeySet();
  private final Set<PeerAddress> unreachable = ConcurrentHashMap.newKeySet();
  private @Nullable ServerSocket listener;
  private long ticksBypassed;

  /** How many of the listed peers have dialled this node. */
  private volatile long listedCallers;

  private volatile boolean closed;

  /**
   * Opens nothing before the first {@link #tick}.
   *
   * @param heartbeat a working link carries a block at least this often, unless the chain is halted
   * @param connected gives the ids of the engine's peers
   */
  public PeerLinks(
      Settings settings,
      Duration heartbeat,
      Supplier<Set<String>> connected,
      Environment environment) {
    this.settings = settings;
    this.longestSilence = heartbeat.plusSeconds(2);
    this.connected = connected;
    this.environment = environment;
  }

  /**
   * Ends the links that have gone silent, and dials the peers that are missing. It waits only for
   * the engine.
   */
  public void tick() {
    links.stream()
        .filter(link -> link.silence().compareTo(longestSilence) > 0)
        .forEach(PeerLink::close);
    links.removeIf(PeerLink::isClosed);
    dialled.values().removeIf(PeerLink::isClosed);
    List<PeerAddress> undialled =
        settings.peers().stream()
            .filter(peer -> !dialled.containsKey(peer) && !dialling.contains(peer))
            .toList();
    boolean listens = listens();
    if (listens && undialled.isEmpty()) {
      listedCallers = 0;
      return;
    }
    Set<String> present;
    try {
      present = connected.get();
    } catch (NodeFailure engineIsAway) {
      return;
    }
    if (!listens) {
      if (++ticksBypassed == TICKS_TO_START) {
        LOG.warn(
            "The engine makes its own links, and so may take hours to find its peers after an"
                + " outage. Start it with 'quorate engine node --home DIR'.");
      }
      return;
    }
    listedCallers = undialled.stream().filter(peer -> present.contains(peer.id())).count();
    for (PeerAddress peer : undialled) {
      if (present.contains(peer.id())) {
        reached(peer);
      } else if (dialling.add(peer)) {
        // Two nodes that dial each other at the same moment may each drop the link that the other
        // keeps.
        environment
            .scheduler()
            .schedule(Duration.ofMillis(environment.random().nextInt(400)), () -> dial(peer));
      }
    }
  }

  /**
   * Whether the engine may keep a peer that has proved this id. A firewall does not guard the links
   * that we dial, and a name may come to stand for a stranger's machine. The engine does not say
   * which link it asks about, so no stranger is admitted while one of those is new.
   */
  public boolean admits(String id) {
    return settings.peers().stream().anyMatch(peer -> peer.id().equals(id))
        || dialled.values().stream()
            .noneMatch(link -> !link.isClosed() && link.age().compareTo(HANDSHAKE) < 0);
  }

  /**
   * An engine that was started without 'quorate engine' has the peers' port itself, and is left to
   * make its own links.
   */
  private synchronized boolean listens() {
    if (listener != null || closed) {
      return !closed;
    }
    try (Socket probe = toEngine()) {
      LOG.debug("The engine listens on {}.", probe.getRemoteSocketAddress());
    } catch (IOException notYet) {
      return false;
    }
    try {
      ServerSocket opened =
          new ServerSocket(settings.listen().getPort(), 0, settings.listen().getAddress());
      listener = opened;
      environment.scheduler().execute(() -> accept(opened));
      LOG.info(
          "Listening for peers on port {}, and keeping links to {}.",
          opened.getLocalPort(),
          settings.peers().size());
      return true;
    } catch (IOException e) {
      throw new InputException(
          "Cannot listen for peers on port %d: %s. Stop the program that has it.",
          settings.listen().getPort(), e.getMessage());
    }
  }

  private void accept(ServerSocket server) {
    while (!closed) {
      try {
        Socket peer = server.accept();
        // The engine keeps room for each listed peer, which strangers must not take from our own
        // dials.
        if (links.stream().filter(link -> !link.isClosed() && !dialled.containsValue(link)).count()
            < settings.mostOthers() + listedCallers) {
          join(peer, link -> {});
        } else {
          PeerLink.release(peer);
        }
      } catch (IOException e) {
        LOG.debug("A peer was not accepted: {}", e.getMessage());
        environment.deadline(Duration.ofMillis(100)).pause(Duration.ofMillis(100));
      }
    }
  }

  private void dial(PeerAddress peer) {
    try {
      join(connect(peer), link -> dialled.put(peer, link));
      reached(peer);
    } catch (IOException e) {
      if (unreachable.add(peer)) {
        LOG.warn(
            "The peer {} is out of reach, and will be dialled until it answers: {}",
            peer,
            e.toString());
      }
    } finally {
      dialling.remove(peer);
    }
  }

  private void reached(PeerAddress peer) {
    if (unreachable.remove(peer)) {
      LOG.info("The peer {} is in reach again.", peer);
    }
  }

  /** Tries each address that the peer's name has now. */
  private static Socket connect(PeerAddress peer) throws IOException {
    IOException last = new UnknownHostException(peer.host());
    for (InetAddress address : InetAddress.getAllByName(peer.host())) {
      try {
        return connect(new InetSocketAddress(address, peer.port()));
      } catch (IOException e) {
        last = e;
      }
    }
    throw last;
  }

  private static Socket connect(InetSocketAddress address) throws IOException {
    Socket socket = new Socket(java.net.Proxy.NO_PROXY);
    socket.connect(address, CONNECT_MILLIS);
    return socket;
  }

  private Socket toEngine() throws IOException {
    return connect(
        new InetSocketAddress(
            InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), settings.enginePort()));
  }

  /** Takes over the peer's socket, and shows the link to the caller before any byte passes. */
  private void join(Socket peer, Consumer<PeerLink> register) throws IOException {
    try {

      PeerLink link = new PeerLink(toEngine(), peer, environment.scheduler());
      links.add(link);
      register.accept(link);
      link.start();
    } catch (IOException e) {
      PeerLink.release(peer);
      throw e;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    Optional.ofNullable(listener).ifPresent(PeerLink::release);
    links.forEach(PeerLink::close);
  }
}
