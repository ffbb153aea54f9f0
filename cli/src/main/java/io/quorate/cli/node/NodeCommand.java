package io.quorate.cli.node;

import io.quorate.cli.common.Durations;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.NodeAction;
import io.quorate.cli.common.Report;
import io.quorate.machine.Drill;
import io.quorate.machine.Lanes;
import io.quorate.node.NodeConfig;
import io.quorate.node.NodeServer;
import io.quorate.operations.host.Ports;
import io.quorate.operations.node.EngineLaunch;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.node.NodeSettings;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Release;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.rpc.NodeAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "node",
    description =
        "Run a node's application and its monitor until stopped. The engine runs beside it, and"
            + " either may start first.",
    subcommands = {
      StoppedNodeAction.Init.class,
      StoppedNodeAction.Reset.class,
      StoppedNodeAction.Repair.class,
      StoppedNodeAction.Switch.class,
      GenesisCommand.Join.class,
      NodeDataAction.Save.class,
      NodeDataAction.Restore.class,
      NodeDataAction.Check.class,
      NodeDataAction.Amend.class
    },
    footer = {
      "  quorate node init --open",
      "  quorate node",
      "  quorate node --peer node2.example.org:26657 --judge judge.example.org:26080"
    })
public final class NodeCommand extends NodeAction {

  @Option(
      names = "--abci",
      order = 2,
      paramLabel = "HOST:PORT",
      description =
          "Also listen for the engine on this TCP port, beside the private Unix socket. Whoever"
              + " reaches it controls the node.")
  @Nullable String abci;

  @Option(
      names = "--peer",
      order = 3,
      paramLabel = "ADDR",
      split = ",",
      description =
          "Another node's RPC, for the monitor to ask (default: those in config/quorate.json).")
  List<String> peers = new ArrayList<>();

  @Option(
      names = "--judge",
      order = 4,
      paramLabel = "URL",
      description = "Where the monitor reports (default: as in config/quorate.json).")
  @Nullable String judge;

  @Option(
      names = "--quorum-timeout",
      order = 5,
      paramLabel = "DURATION",
      description = "How long a due block may take before the monitor reports (default: 3s).")
  String quorumTimeout = "3s";

  @Option(
      names = "--heartbeat",
      order = 6,
      paramLabel = "DURATION",
      description = "The engine's create_empty_blocks_interval, if you changed it (default: 10s).")
  String heartbeat = "10s";

  @Option(
      names = "--drill-index",
      order = 7,
      paramLabel = "N",
      description =
          "For practice only: compute a false state when a value with this digit, 1 to 9, is"
              + " written to the key 'wrong'.")
  @Nullable Integer drillIndex;

  @Option(
      names = "--keep",
      order = 8,
      paramLabel = "N",
      description = "Keep the last N heights, or all (default: as in config/quorate.json).")
  @Nullable String keep;

  @Option(
      names = "--metrics",
      order = 9,
      paramLabel = "HOST:PORT",
      description = "Serve /metrics and /health here (default: loopback, one port above ABCI's).")
  @Nullable String metrics;

  @Option(
      names = "--min-free",
      order = 10,
      paramLabel = "MB",
      description = "Stop when the disk has fewer megabytes left (default: 100).")
  int leastFree = 100;

  @Option(
      names = "--lanes",
      order = 11,
      paramLabel = "N",
      description =
          "Run commands on this many threads, called lanes, from 1 to 64 (default: QUORATE_LANES,"
              + " or one for each core).")
  @Nullable String lanes;

  @Option(
      names = "--checkpoint",
      order = 12,
      paramLabel = "N",
      description =
          "Share the keys out among the lanes anew after this many blocks with transactions"
              + " (default: QUORATE_CHECKPOINT, or 100).")
  @Nullable String checkpoint;

  @Option(
      names = "--capacity",
      order = 13,
      paramLabel = "N",
      description =
          "For experiments only: run at most this many commands a second (default:"
              + " QUORATE_CAPACITY, or no cap).")
  @Nullable String capacity;

  @Override
  protected Exit run(Report report) {
    logWithTime();
    // A peer's name may get another address, and the JDK would keep the old one for 30 s.
    java.security.Security.setProperty("networkaddress.cache.ttl", "3");
    java.security.Security.setProperty("networkaddress.cache.negative.ttl", "1");
    Logger log = LoggerFactory.getLogger(NodeCommand.class);
    NodeHome node = node();
    Ports ports = node.ports();
    Duration patience = Durations.parse(quorumTimeout);
    var config =
        new NodeConfig(
            Release.THIS,
            node.genesis(),
            node.snapshot(),
            node.validatorKey(),
            node.votedHeight(),
            keep == null ? node.settings().keep() : NodeSettings.keep(keep),
            Durations.parse(heartbeat),
            drill(node, log),
            count(
                lanes,
                "LANES",
                Math.min(Runtime.getRuntime().availableProcessors(), Lanes.MOST),
                Lanes.MOST),
            count(checkpoint, "CHECKPOINT", 100, 1_000_000),
            setting(capacity, "CAPACITY")
                .map(given -> count(given, "CAPACITY", 0, 1_000_000))
                .orElse(0),
            () ->
                node.monitorSettings(patience)
                    .overriddenBy(
                        NodeAddress.parse(peers), judge == null ? null : NodeAddress.parse(judge)),
            () -> node.rollBackEngineIfStopped(host()));
    var sync = new NodeServer.Sync(ports.relay(), () -> node.syncFromPeers(host()));
    if (!host().accepts(node.abciSocket(host()).address())) {
      node.clearEngineChunks();
    }
    NodeServer running =
        new NodeServer(
            config,
            new NodeServer.Settings(
                node.store(),
                node.agentFile(),
                abciAddresses(node, log),
                address(metrics, ports.metrics()),
                new EngineLaunch(node, host()).links(),
                Optional.of(sync).filter(unused -> node.config().syncs()),
                leastFree * 1_000_000L));
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  running.close();
                  log.info("Stopped.");
                }));
    running.await();
    return Exit.DONE;
  }

  private int count(@Nullable String flag, String name, int usual, int most) {
    String text = setting(flag, name).orElse(Integer.toString(usual));
    if (!text.matches("0*[1-9][0-9]{0,8}") || Integer.parseInt(text) > most) {
      throw new InputException(
          "--%s and QUORATE_%s take a number from 1 to %,d, not %s.",
          name.toLowerCase(Locale.ROOT), name, most, Printable.brief(text));
    }
    return Integer.parseInt(text);
  }

  private static InetSocketAddress address(@Nullable String given, int usualPort) {
    NodeAddress address =
        given != null ? NodeAddress.listening(given) : NodeAddress.loopback(usualPort);
    return new InetSocketAddress(address.host(), address.port());
  }

  private List<SocketAddress> abciAddresses(NodeHome node, Logger log) {
    // An engine that is reached over TCP may run out of sight, and its config must stay as it is.
    if (abci == null || node.abciSocket(host()).address() instanceof UnixDomainSocketAddress) {
      node.abciSocket(host()).prepare();
    }
    Disk.makePrivate(node.folder());
    SocketAddress usual = node.abciSocket(host()).address();
    List<SocketAddress> all =
        abci == null
            ? List.of(usual)
            : Stream.concat(
                    Stream.of(usual).filter(UnixDomainSocketAddress.class::isInstance),
                    Stream.of(address(abci, 0)))
                .toList();
    if (all.stream().anyMatch(InetSocketAddress.class::isInstance)) {
      log.warn("The engine connects over TCP. Whoever reaches that port controls this node.");
    }
    return all;
  }

  private Drill drill(NodeHome node, Logger log) {
    if (drillIndex == null) {
      return Drill.NONE;
    }
    if (drillIndex < 1 || drillIndex > Drill.HIGHEST_DIGIT) {
      throw new InputException("--drill-index is a digit from 1 to 9, not %d.", drillIndex);
    }
    log.warn(
        "A drill is on: a write to the key 'wrong' that contains {} makes this node compute a false"
            + " state.",
        drillIndex);
    return new Drill(drillIndex, node.repairedThrough());
  }
}
