package io.quorate.node;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.quorate.abci.AbciServer;
import io.quorate.client.QuorateException;
import io.quorate.discovery.Agent;
import io.quorate.discovery.Providers;
import io.quorate.monitor.MonitorSettings;
import io.quorate.node.jobs.WorkerPool;
import io.quorate.node.peers.PeerLinks;
import io.quorate.protocol.InputException;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.runtime.Futures;
import io.quorate.store.Store;
import io.quorate.store.StoreException;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node on a real machine: its store on disk, its sockets, its backups and its announcements. */
public final class NodeServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeServer.class);

  /**
   * Where a node keeps its data and listens.
   *
   * @param agent the file that says what to announce in a directory, if it is there
   * @param abci where the engine may connect
   * @param links present if the engine has peers on other machines
   * @param sync present if the engine is to fetch its first state from peers
   * @param leastFree the node stops when its disk has fewer bytes left
   */
  public record Settings(
      Path store,
      Path agent,
      List<SocketAddress> abci,
      InetSocketAddress metrics,
      Optional<PeerLinks.Settings> links,
      Optional<Sync> sync,
      long leastFree) {}

  /**
   * What a state sync needs.
   *
   * @param relayPort where the engine looks for headers
   * @param renewTrust gives the engine a header to start from that the peers still keep
   */
  public record Sync(int relayPort, Runnable renewTrust) {}

  /** Opens something that listens. */
  private interface Listener<T> {
    T open() throws IOException;
  }

  private final NodeConfig config;
  private final Settings settings;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final NodeCore node;

  /** Listens at once, or throws with the cause. */
  public NodeServer(NodeConfig config, Settings settings) {
    this.config = config;
    this.settings = settings;
    try {
      checkDisk();
      Store store = Store.open(settings.store());
      closers.push(store::close);
      node =
          new NodeCore(
              config,
              store,
              new WorkerPool(
                  settings.store().resolveSibling("compiled"), Environment.SYSTEM.scheduler()),
              Environment.SYSTEM);
      closers.push(node::close);
      start(store);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns when the node is closed, or throws what stopped it. */
  public void await() {
    Environment.SYSTEM.scheduler().join(node.ended());
  }

  private void start(Store store) {
    MonitorSettings monitor = node.monitor().settings();
    settings
        .sync()
        .filter(sync -> !NodeApplication.hasRunBlocks(store))
        .ifPresent(sync -> relay(sync, store, monitor));
    closers.push(
        listen(
                List.of(settings.metrics()),
                "--metrics",
                () -> new MetricsServer(settings, config.key().publicKey(), node))
            ::close);
    settings.links().ifPresent(links -> link(links, monitor.engine()));
    AbciServer server =
        listen(
            settings.abci(), "--abci", () -> new AbciServer(settings.abci(), node.application()));
    closers.push(server::close);
    Futures.forward(server.ended(), node.ended());

    Checkpoint checkpoint = new Checkpoint(settings.store());
    node.tasks.every(NodeCore.OFTEN, () -> checkpoint.serve(store, node.application()::whileStill));
    node.tasks.every(NodeCore.OFTEN, checkpoint::clearIfAbandoned);
    node.tasks.every(NodeCore.OFTEN, this::checkDisk);
    announce(store, monitor);
    LOG.info(
        "Listening for the engine on {}, with metrics on port {}. The store is at height {}.",
        describe(settings.abci()),
        settings.metrics().getPort(),
        store.newest().map(Store.Version::height).orElse(0L));
  }

  private void link(PeerLinks.Settings wanted, NodeAddress address) {
    NodePool engine =
        new NodePool(List.of(address), NodeCore.SELDOM, RpcCredentials.NONE, Environment.SYSTEM);
    closers.push(engine::close);
    PeerLinks links =
        new PeerLinks(
            wanted,
            config.heartbeat(),
            () -> engine.rpc(address, engine.newDeadline()).peerIds(),
            Environment.SYSTEM);
    closers.push(links::close);
    node.application().filterPeers(links::admits);
    node.tasks.every(Duration.ofMillis(500), links::tick);
  }

  private void announce(Store store, MonitorSettings monitor) {
    BlockMetrics activity = node.application().activity();
    var facts =
        new Providers.Node(
            () -> store.newest().map(Store.Version::height),
            () -> store.oldestHeight().stream().boxed().findAny(),
            () ->
                activity.perBusySecond(
                    Math.max(
                        node.lanes.report().getTotal().getCommands(), activity.transactions())));
    Agent agent =
        new Agent(
            settings.agent(),
            config.key(),
            monitor.credentials(),
            Providers.of(monitor.trust().chainId(), settings.store(), facts));
    closers.push(agent::close);
    node.tasks.nowAndEvery(NodeCore.OFTEN, agent::tick);
    node.discoverThrough(agent::aggregators);
  }

  private void relay(Sync sync, Store store, MonitorSettings monitor) {
    try {
      sync.renewTrust().run();
    } catch (QuorateException e) {
      LOG.warn(
          "The state sync will start from an older header, which the peers may have pruned. {}",
          e.getMessage());
    }
    if (store.newest().isPresent()) {
      LOG.warn(
          "A state was fetched, but no block followed it. If the engine does not start, run"
              + " 'quorate node reset --sync'.");
    }
    SyncRelay relay =
        listen(
            List.of(InetSocketAddress.createUnresolved("127.0.0.1", sync.relayPort())),
            "another base port",
            () -> new SyncRelay(sync.relayPort(), config.genesis(), monitor));
    closers.push(relay::close);
    node.tasks.every(
        NodeCore.SELDOM,
        () -> {
          if (NodeApplication.hasRunBlocks(store)) {
            relay.close();
          }
        });
  }

  /** Stopping early spares the engine's stores a write that is cut short. */
  private void checkDisk() {
    File disk = requireNonNull(settings.store().getParent()).toFile();
    long free = disk.getUsableSpace();
    if (disk.exists() && free < settings.leastFree()) {
      throw new StoreException(
          String.format(
              Locale.ROOT,
              "The disk of %s is full: %,d bytes are free, and the node needs %,d (--min-free)."
                  + " Make room, and start it again.",
              disk,
              free,
              settings.leastFree()));
    }
  }

  private static <T> T listen(List<SocketAddress> addresses, String remedy, Listener<T> listener) {
    try {
      return listener.open();
    } catch (IOException e) {
      throw new InputException(
          "Cannot listen on %s: %s. Stop the program that has the address, or choose another with"
              + " %s.",
          describe(addresses), e.getMessage(), remedy);
    }
  }

  private static String describe(List<SocketAddress> addresses) {
    return addresses.stream()
        .map(
            address ->
                address instanceof InetSocketAddress tcp
                    ? tcp.getHostString() + ":" + tcp.getPort()
                    : address.toString())
        .collect(joining(" and "));
  }

  /** A commit that is under way ends first. */
  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
