package io.quorate.cli;

import io.quorate.abci.AbciServer;
import io.quorate.cli.local.NodeHome;
import io.quorate.cli.local.NodeSettings;
import io.quorate.machine.Drill;
import io.quorate.monitor.Claims;
import io.quorate.monitor.Monitor;
import io.quorate.monitor.MonitorSettings;
import io.quorate.monitor.Pulse;
import io.quorate.node.NodeApplication;
import io.quorate.protocol.InputException;
import io.quorate.proxy.files.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.store.Store;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "node",
    description =
        "Run a node's application and its monitor until stopped. The engine runs beside it, and"
            + " either may start first.",
    subcommands = {
      NodeChange.Init.class,
      NodeChange.Reset.class,
      NodeChange.Repair.class,
      NodeChange.Switch.class
    },
    footer = {
      "  quorate node init --open",
      "  quorate node",
      "  quorate node --peer node2.example.org:26657 --judge judge.example.org:26080"
    })
final class NodeCommand extends Action {
  @Mixin NodePlace place = new NodePlace();

  @Option(
      names = "--abci",
      order = 2,
      paramLabel = "HOST:PORT",
      description = "Listen here, not on loopback. Whoever reaches this port controls the node.")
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
      paramLabel = "TIME",
      description = "How long a due block may take before the monitor reports (default: 3s).")
  String quorumTimeout = "3s";

  @Option(
      names = "--heartbeat",
      order = 6,
      paramLabel = "TIME",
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

  @Override
  Exit run(Report report) {
    System.setProperty("org.slf4j.simpleLogger.showDateTime", "true");
    Logger log = LoggerFactory.getLogger(NodeCommand.class);
    NodeHome node = place.node();
    NodeAddress address =
        abci != null ? NodeAddress.parse(abci) : NodeAddress.loopback(node.ports().abci());
    MonitorSettings watching = monitorSettings(node);
    Pulse pulse = new Pulse(Durations.parse(heartbeat));
    Drill drill = drill(node, log);
    try (Store store = Store.open(node.store())) {
      Claims claims = new Claims(store, node.validatorKey());
      try (AbciServer server =
              new AbciServer(
                  new InetSocketAddress(address.uri().getHost(), address.uri().getPort()),
                  new NodeApplication(claims, pulse, drill, node.snapshot(), Clock.systemUTC()));
          Monitor monitor = new Monitor(watching, claims, pulse)) {
        log.info(
            "Listening for the engine on {}. The store is at height {}.",
            address,
            store.newest().map(Store.Version::height).orElse(0L));
        closeAtExit(monitor, server, store, log);
        server.ended().join();
        return Exit.DONE;
      }
    } catch (IOException e) {
      throw new InputException(
          "Cannot listen on %s: %s. Stop the program that has the port, or choose another with"
              + " --abci.",
          address, e.getMessage());
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static void closeAtExit(Monitor monitor, AbciServer server, Store store, Logger log) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  monitor.close();
                  server.close();
                  store.close();
                  log.info("Stopped.");
                }));
  }

  private MonitorSettings monitorSettings(NodeHome node) {
    NodeSettings stored = node.settings();
    return new MonitorSettings(
        node.monitor(),
        GenesisFile.trust(node.genesis()),
        node.rpc(),
        peers.isEmpty()
            ? stored.peers()
            : peers.stream().map(String::strip).map(NodeAddress::parse).toList(),
        judge == null ? stored.judge() : NodeAddress.parse(judge),
        Durations.parse(quorumTimeout));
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
