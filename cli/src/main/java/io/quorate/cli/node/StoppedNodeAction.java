package io.quorate.cli.node;

import static java.util.Objects.requireNonNull;

import io.quorate.cli.common.Action;
import io.quorate.cli.common.Confirmation;
import io.quorate.cli.common.CredentialOptions;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.client.UnreachableException;
import io.quorate.operations.founding.Auditor;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.host.EngineBinary;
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
public abstract class StoppedNodeAction extends Action {
  @Mixin public NodeFolderOption place = new NodeFolderOption();

  @CommandLine.Command(
      name = "init",
      description = {
        "Write a node and its profile, and print the two commands that run it.",
        "It is a new chain's only validator, or with --genesis an auditor of that chain, which runs"
            + " every block, and votes only once admins make it a validator."
      },
      footer = {
        "  quorate node init --open",
        "  quorate node init --genesis genesis.json --node localhost:26157 --judge localhost:26080"
      })
  public static final class Init extends StoppedNodeAction {
    @Option(names = "--open", order = 2, description = "Let anyone write, and take plain text.")
    public boolean open;

    @Option(
        names = "--base-port",
        order = 3,
        paramLabel = "B",
        description = "Put P2P, RPC, ABCI and metrics on B+56 to B+59 (default: 26600).")
    public int basePort = Ports.ENGINE_DEFAULT;

    @Option(
        names = "--genesis",
        order = 4,
        paramLabel = "FILE",
        description = "Follow this chain as an auditor...")
    public @Nullable Path genesis;

    @Option(
        names = "--node",
        order = 5,
        paramLabel = "ADDR",
        split = ",",
        description =
            "...through the nodes with these RPC addresses. Name every validator that you can.")
    public List<String> peers = new ArrayList<>();

    @Option(
        names = "--judge",
        order = 6,
        paramLabel = "URL",
        description = "Where the node's monitor reports.")
    public @Nullable String judge;

    @Option(
        names = "--sync",
        order = 7,
        description =
            "Fetch a recent state from those nodes, instead of running every block since the"
                + " genesis.")
    public boolean sync;

    @Option(
        names = "--host",
        order = 8,
        paramLabel = "HOST",
        description =
            "The name under which other nodes will dial this one (default: none; it only dials"
                + " out).")
    public String host = EngineConfig.LOOPBACK;

    @Option(
        names = "--keep",
        order = 9,
        paramLabel = "N",
        description = "Keep the last N heights, or all (the default).")
    public String keep = "all";

    @Option(
        names = "--directory",
        order = 10,
        split = ",",
        paramLabel = "ADDR",
        description = "In place of --node, find the chain's nodes through these aggregators.")
    public List<String> aggregators = new ArrayList<>();

    @Mixin public CredentialOptions credentials = new CredentialOptions();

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
              NodeAddress.parse(aggregators), credentials.over(RpcCredentials.NONE, List.of()))) {
        List<NodeAddress> found =
            directory.endpoints(
                GenesisFile.trust(genesis).chainId(),
                List.of(
                    sync
                        ? "snapshots=yes"
                        : "earliest<=" + GenesisFile.trust(genesis).firstHeight()));
        if (found.isEmpty()) {
          throw new UnreachableException(
              sync
                  ? "The directory names no node of this chain that has a snapshot."
                  : "The directory names no node of this chain that keeps every block. Try"
                      + " --sync.");
        }
        return found;
      }
    }

    @Override
    public Exit run(Report report) {
      if ((genesis == null) != (peers.isEmpty() && aggregators.isEmpty())
          || (genesis == null ? sync || !host.equals(EngineConfig.LOOPBACK) : open)) {
        throw new InputException(
            "To join a chain, give --genesis with --node or --directory, and no --open. Only then"
                + " do --sync and --host apply.");
      }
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
      Path engine = EngineBinary.binary(Action::progress);
      if (genesis == null) {
        NewChain.create(
            place.home(),
            place.home().unusedProfile(NodeFolderOption.PROFILE),
            List.of(Map.of(node, settings.ports())),
            open,
            settings.judge(),
            settings.keep());
      } else {
        Auditor.create(
            place.home(),
            place.home().profileFor(NodeFolderOption.PROFILE, GenesisFile.trust(genesis)),
            node,
            settings,
            genesis,
            host,
            sync,
            !aggregators.isEmpty());
      }

      return place.showHowToRun(engine, report);
    }
  }

  @CommandLine.Command(
      name = "reset",
      description =
          "Erase a stopped node's blocks and store. A lone validator begins a new chain. A node"
              + " with peers fetches its chain again, and remembers what it has signed.",
      footer = {"  quorate node reset", "  quorate node reset --sync"})
  public static final class Reset extends StoppedNodeAction {
    @Option(
        names = "--sync",
        order = 2,
        description =
            "Fetch a recent state, instead of running every block. Peers that prune need this.")
    public boolean sync;

    @Mixin public Confirmation confirmation = new Confirmation();

    @Override
    public Exit run(Report report) {
      place.node().checkStopped();
      confirmation.askBeforeErasing("the blocks and the store in " + place.node().folder());
      Path engine = EngineBinary.binary(Action::progress);
      NewChain.reset(place.home(), place.node(), sync);
      return place.showHowToRun(engine, report);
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
  public static final class Repair extends StoppedNodeAction {
    @Override
    public Exit run(Report report) {
      report.number("HEIGHT", Rollback.run(place.node(), EngineBinary.binary(Action::progress)));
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
  public static final class Switch extends StoppedNodeAction {
    @Option(
        names = "--genesis",
        order = 2,
        required = true,
        paramLabel = "FILE",
        description = "The new genesis, with state.snapshot beside it.")
    public @Nullable Path genesis;

    @Override
    public Exit run(Report report) {
      Path engine = EngineBinary.binary(Action::progress);
      report.text("RETIRED", Switchover.run(place.node(), requireNonNull(genesis)));
      progress(
          "Clients, yours too, move over with: quorate trust --genesis " + place.node().genesis());
      return place.showHowToRun(engine, report);
    }
  }
}
