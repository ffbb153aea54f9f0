package io.quorate.cli.node;

import static java.util.Objects.requireNonNull;

import io.quorate.cli.common.Confirmation;
import io.quorate.cli.common.CredentialOptions;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.NodeAction;
import io.quorate.cli.common.Report;
import io.quorate.operations.founding.Founder;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.founding.ObserverNode;
import io.quorate.operations.host.Ports;
import io.quorate.operations.node.EngineConfig;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.node.NodeSettings;
import io.quorate.operations.recovery.Rollback;
import io.quorate.operations.recovery.Switchover;
import io.quorate.protocol.InputException;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that makes or changes the folder of a node that is not running. */
abstract class StoppedNodeAction extends NodeAction {

  @CommandLine.Command(
      name = "init",
      description = {
        "Write a node and its profile, and print the two commands that run it.",
        "It is a new chain's only validator, or with --genesis an observer of that chain, which"
            + " runs every block, and votes only once admins make it a validator."
      },
      footer = {
        "  quorate node init --open",
        "  quorate node init --genesis genesis.json --node localhost:26157 --judge localhost:26080"
      })
  static final class Init extends StoppedNodeAction {
    @Option(names = "--open", order = 2, description = "Let anyone write, and take plain text.")
    boolean open;

    @Option(
        names = "--base-port",
        order = 3,
        paramLabel = "B",
        description = "Put P2P, RPC, ABCI and metrics on B+56 to B+59 (default: 26600).")
    int basePort = Ports.ENGINE_DEFAULT;

    @Option(
        names = "--genesis",
        order = 4,
        paramLabel = "FILE",
        description = "Follow this chain as an observer...")
    @Nullable Path genesis;

    @Option(
        names = "--node",
        order = 5,
        paramLabel = "ADDR",
        split = ",",
        description =
            "...through the nodes with these RPC addresses. Name every validator that you can.")
    List<String> peers = new ArrayList<>();

    @Option(
        names = "--judge",
        order = 6,
        paramLabel = "URL",
        description = "Where the node's monitor reports.")
    @Nullable String judge;

    @Option(
        names = "--sync",
        order = 7,
        description =
            "Fetch a recent state from those nodes, instead of running every block since the"
                + " genesis.")
    boolean sync;

    @Option(
        names = "--host",
        order = 8,
        paramLabel = "HOST",
        description =
            "The name under which other nodes will dial this one, as HOST:PORT if a router forwards"
                + " another port (default: none; it only dials out).")
    String host = EngineConfig.LOOPBACK;

    @Option(
        names = "--keep",
        order = 9,
        paramLabel = "N",
        description = "Keep the last N heights, or all (the default).")
    String keep = "all";

    @Option(
        names = "--directory",
        order = 10,
        split = ",",
        paramLabel = "ADDR",
        description = "In place of --node, find the chain's nodes through these aggregators.")
    List<String> aggregators = new ArrayList<>();

    @Mixin CredentialOptions credentials = new CredentialOptions();

    private List<NodeAddress> peers() {
      if (genesis == null || aggregators.isEmpty()) {
        return NodeAddress.parse(peers);
      }
      if (credentials.credential != null || !peers.isEmpty()) {
        throw new InputException(
            "--directory stands in for --node, and the nodes that it finds are shown no"
                + " --credential.");
      }
      try (DiscoveryClient directory =
          new DiscoveryClient(
              NodeAddress.parse(aggregators),
              credentials.over(RpcCredentials.NONE, List.of()),
              environment())) {
        return ObserverNode.findPeers(directory, GenesisFile.trust(genesis), sync);
      }
    }

    @Override
    protected Exit run(Report report) {
      if ((genesis == null) != (peers.isEmpty() && aggregators.isEmpty())
          || (genesis == null ? sync || !host.equals(EngineConfig.LOOPBACK) : open)) {
        throw new InputException(
            "To join a chain, give --genesis with --node or --directory, and no --open. Only then"
                + " do --sync and --host apply.");
      }
      NodeHome node = node();
      if (node.exists()) {
        throw new InputException(
            "There is a node in %s already. 'quorate node reset' erases its chain.", node.folder());
      }
      if (Stream.of("config", "data").anyMatch(name -> Files.exists(node.folder().resolve(name)))) {
        throw new InputException(
            "%s has a config or data folder that is not a Quorate node's. Choose another --dir.",
            node.folder());
      }
      List<NodeAddress> found = peers();
      NodeAddress reportTo = judge == null ? null : NodeAddress.parse(judge);
      var settings =
          new NodeSettings(
              new Ports(basePort),
              found,
              reportTo,
              NodeSettings.keep(keep),
              credentials.over(
                  RpcCredentials.NONE, NodeSettings.contacts(found, reportTo, genesis)));
      Founder.checkHost(host);
      Path engine = host().engine();
      if (genesis == null) {
        NewChain.create(
            home(),
            home().unusedProfile(NodeAction.PROFILE),
            List.of(Map.of(node, settings.ports())),
            open,
            settings.judge(),
            settings.keep(),
            host());
      } else {
        ObserverNode.create(
            home(),
            home().profileFor(NodeAction.PROFILE, GenesisFile.trust(genesis)),
            node,
            settings,
            genesis,
            host,
            sync,
            !aggregators.isEmpty(),
            host());
      }
      return showHowToRun(engine, report);
    }
  }

  @CommandLine.Command(
      name = "reset",
      description =
          "Erase a stopped node's blocks and store. A lone validator begins a new chain. A node"
              + " with peers fetches its chain again, and remembers what it has signed.",
      footer = {"  quorate node reset", "  quorate node reset --sync"})
  static final class Reset extends StoppedNodeAction {
    @Option(
        names = "--sync",
        order = 2,
        description =
            "Fetch a recent state, instead of running every block. Peers that prune need this.")
    boolean sync;

    @Mixin Confirmation confirmation = new Confirmation();

    @Override
    protected Exit run(Report report) {
      node().checkStopped(host());
      confirmation.askBeforeErasing("the blocks and the store in " + node().folder(), context());
      Path engine = host().engine();
      NewChain.reset(home(), node(), sync, host());
      return showHowToRun(engine, report);
    }
  }

  @CommandLine.Command(
      name = "repair",
      description = {
        "Roll a stopped node's engine and store back by one block, which it runs again when it"
            + " starts.",
        "This mends a node that a verdict of a split or a faulty minority names. Fix the cause"
            + " first."
      },
      footer = "  quorate node repair --dir ~/.quorate/cluster/node4")
  static final class Repair extends StoppedNodeAction {
    @Override
    protected Exit run(Report report) {
      report.number("HEIGHT", Rollback.run(node(), host()));
      report.text(
          "NOTE",
          "Start the node. It runs the next block again, and rejoins if it now gets it right. After"
              + " a faulty quorum this is not enough: see 'quorate recover'.");
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "switch",
      description =
          "Move a stopped node to the chain that 'quorate recover' made. Its old chain is kept.",
      footer = "  quorate node switch --genesis recovery/genesis.json")
  static final class Switch extends StoppedNodeAction {
    @Option(
        names = "--genesis",
        order = 2,
        required = true,
        paramLabel = "FILE",
        description = "The new genesis, with state.snapshot beside it.")
    @Nullable Path genesis;

    @Override
    protected Exit run(Report report) {
      Path engine = host().engine();
      report.text("RETIRED", Switchover.run(node(), requireNonNull(genesis), host()));
      progress("Clients, yours too, move over with: quorate trust --genesis " + node().genesis());
      return showHowToRun(engine, report);
    }
  }
}
