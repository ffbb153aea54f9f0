package io.quorate.cli;

import io.quorate.abci.AbciServer;
import io.quorate.cli.local.Engine;
import io.quorate.cli.local.NewChain;
import io.quorate.cli.local.NodeHome;
import io.quorate.cli.local.Ports;
import io.quorate.node.NodeApplication;
import io.quorate.protocol.InputException;
import io.quorate.proxy.files.GenesisFile;
import io.quorate.proxy.files.Home;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.store.Store;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "node",
    description =
        "Run a node's application until it is stopped. The engine runs beside it, and either may"
            + " start first.",
    subcommands = {NodeCommand.Init.class, NodeCommand.Reset.class},
    footer = {"  quorate node init --open", "  quorate node"})
final class NodeCommand extends Action {
  private static final String PROFILE = "node";

  /** Where the node lives. */
  static final class Place {
    final Home home = Home.fromEnvironment();

    @Option(
        names = "--dir",
        order = 1,
        paramLabel = "DIR",
        description = "The node's folder (default: node, under QUORATE_HOME).")
    @Nullable Path folder;

    NodeHome node() {
      return new NodeHome(folder != null ? folder : home.folder().resolve("node"));
    }
  }

  @Mixin Place place = new Place();

  @Option(
      names = "--abci",
      order = 2,
      paramLabel = "HOST:PORT",
      description = "Listen here, not on loopback. Whoever reaches this port controls the node.")
  @Nullable String abci;

  @Override
  Exit run(Report report) {
    System.setProperty("org.slf4j.simpleLogger.showDateTime", "true");
    NodeHome node = place.node();
    NodeAddress address = NodeAddress.loopback(node.ports().abci());
    if (abci != null) {
      address = NodeAddress.parse(abci);
    }
    try (Store store = Store.open(node.store());
        AbciServer server =
            new AbciServer(
                new InetSocketAddress(address.uri().getHost(), address.uri().getPort()),
                new NodeApplication(store, Clock.systemUTC()))) {
      Logger log = LoggerFactory.getLogger(NodeCommand.class);
      log.info(
          "Listening for the engine on {}. The store is at height {}.",
          address,
          store.newest().map(Store.Version::height).orElse(0L));
      closeAtExit(server, store, log);
      server.ended().join();
      return Exit.DONE;
    } catch (IOException e) {
      throw new InputException(
          "Cannot listen on %s: %s. Stop the program that has the port, or choose another with"
              + " --abci.",
          address, e.getMessage());
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static void closeAtExit(AbciServer server, Store store, Logger log) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  server.close();
                  store.close();
                  log.info("Stopped.");
                }));
  }

  private static Exit showHowToRun(NodeHome node, Path engine, Report report) {
    progress(
        "Commands now use the profile '"
            + PROFILE
            + "'. Run APP and ENGINE in two terminals, in either order.");
    report.text("CHAIN", GenesisFile.trust(node.genesis()).chainId());
    report.text("GENESIS", node.genesis());
    report.text("RPC", node.rpc());
    report.text("APP", Shell.line("java", node.nodeArguments()));
    report.text("ENGINE", Shell.line(engine.toString(), node.engineArguments()));
    return report.ok();
  }

  @CommandLine.Command(
      name = "init",
      description =
          "Write a one-validator node and its profile, and print the two commands that run it.",
      footer = "  quorate node init --open")
  static final class Init extends Action {
    @Mixin Place place = new Place();

    @Option(names = "--open", order = 2, description = "Let anyone write, and take plain text.")
    boolean open;

    @Option(
        names = "--base-port",
        order = 3,
        paramLabel = "B",
        description = "Put P2P, RPC and ABCI on B+56, B+57 and B+58 (default: 26600).")
    int basePort = Ports.ENGINE_DEFAULT;

    @Override
    Exit run(Report report) {
      NodeHome node = place.node();
      if (node.exists()) {
        throw new InputException(
            "There is a node in %s already. 'quorate node reset' erases its chain.", node.folder());
      }
      if (Stream.of("config", "data").anyMatch(name -> Files.exists(node.folder().resolve(name)))) {
        throw new InputException(
            "%s has a config or data folder that is not a Quorate node's. Choose another --dir.",
            node.folder());
      }
      Ports ports = new Ports(basePort);
      Path engine = Engine.binary(Action::progress);
      NewChain.create(place.home, PROFILE, Map.of(node, ports), open);
      return showHowToRun(node, engine, report);
    }
  }

  @CommandLine.Command(
      name = "reset",
      description =
          "Erase a stopped node's blocks and store, and begin a new chain with the same settings.",
      footer = "  quorate node reset")
  static final class Reset extends Action {
    @Mixin Place place = new Place();

    @Override
    Exit run(Report report) {
      NodeHome node = place.node();
      node.ports()
          .firstTaken()
          .ifPresent(
              port -> {
                throw new InputException(
                    "The node seems to be running: port %d is taken. Stop both of its processes"
                        + " first.",
                    port);
              });
      Path engine = Engine.binary(Action::progress);
      NewChain.reset(place.home, PROFILE, node);
      return showHowToRun(node, engine, report);
    }
  }
}
