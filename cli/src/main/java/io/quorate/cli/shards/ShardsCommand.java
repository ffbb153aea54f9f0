package io.quorate.cli.shards;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.cli.common.AdminAction;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.operations.shards.DirectoryMover;
import io.quorate.operations.shards.PlacementPlan;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.tree.TreeClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "shards",
    description =
        "List the shards and the map of directories, with proof; or plan and change the map.",
    subcommands = {
      ShardsCommand.Move.class,
      ShardsCommand.Plan.class,
      ShardsCommand.Rebalance.class,
      ShardsModelCommand.class,
      ShardsCommand.Retrust.class
    },
    footer = {
      "  quorate cluster up --shards 2",
      "  quorate shards",
      "  quorate shards move accounts 2"
    })
public final class ShardsCommand extends ClientAction {
  @Override
  protected Exit run(Report report) {
    try (TreeClient tree = sharded(this, null)) {
      ArrayNode chains = report.json().putArray("shards");
      tree.shards()
          .attemptEach(tree.shards().numbers(), number -> standing(tree.shards().get(number)))
          .forEach(
              (number, answer) -> {
                ObjectNode one =
                    answer
                        .exceptionally(
                            failure ->
                                Json.object().put("error", Futures.cause(failure).getMessage()))
                        .join();
                String chain = tree.shards().get(number).chainId();
                chains.add(one.put("shard", number).put("chain", chain));
                report.line(
                    "CHAIN",
                    number
                        + " "
                        + Printable.of(chain)
                        + (one.has("error")
                            ? " failed. " + one.path("error").asText()
                            : " at height "
                                + one.path("height")
                                + ": "
                                + Stream.of("values", "prepared", "decisions", "moves")
                                    .map(count -> one.path(count) + " " + count)
                                    .collect(joining(", "))));
              });
      ProvedState first = tree.shards().get(Shard.FIRST).read();
      new ShardProfiles(profileFile()).write(first.shards(), environment().now());
      report.number("HEIGHT", first.height());
      report.number("VERSION", SystemRecords.mapVersion(first.leaf(SystemKeys.MAP)));
      ObjectNode map = report.json().putObject("map");
      for (Leaf leaf : first.under(SystemKeys.LOCATIONS)) {
        String directory = SystemKeys.pathIn(leaf).toString();
        map.put(directory, Locations.of(leaf).getShard());
        report.line(
            "PLACE",
            Report.word(directory)
                + " "
                + Locations.of(leaf).getShard()
                + (Locations.of(leaf).getMoving() ? " moving" : ""));
      }
      report.line("NOTE", "Every other directory is on shard 1.");
      report.proof(first.header());
      return chains.valueStream().anyMatch(chain -> chain.has("error"))
          ? report.bad(
              Exit.UNREACHABLE,
              "A shard did not answer. 'quorate status --shard N' shows what is wrong with its"
                  + " nodes.")
          : report.ok();
    }
  }

  private static ObjectNode standing(ChainClient shard) {
    ProvedState state = shard.read();
    return Json.object()
        .put("height", state.height())
        .put("values", state.entry(KeyPath.ROOT).beneath().valued())
        .put("prepared", state.under(SystemKeys.PREPARED).size())
        .put("decisions", state.under(SystemKeys.DECISIONS).size())
        .put("moves", state.under(SystemKeys.MOVES).size());
  }

  static TreeClient sharded(ClientAction action, @Nullable String key) {
    if (action.shard != null) {
      throw new InputException("This command is about all the shards, and takes no --shard.");
    }
    TreeClient tree = action.open(key);
    if (!tree.isSharded()) {
      tree.close();
      throw new InputException(
          "This tree is on one chain. 'quorate cluster reset --shards 2' erases the local one, and"
              + " makes one with shards.");
    }
    return tree;
  }

  /** Returns whether the move was made, and does not wait for approvals. */
  private static boolean move(DirectoryMover mover, KeyPath directory, int shard, Report report) {
    long missing = mover.move(directory, shard);
    report
        .json()
        .withArrayProperty("moved")
        .addObject()
        .put("directory", directory.toString())
        .put("shard", shard)
        .put("approvalsMissing", missing);
    report.line(
        "INFO",
        directory.word()
            + (missing == 0
                ? " is on shard " + shard + "."
                : " moves when "
                    + missing
                    + " more admin(s) have run: quorate shards move "
                    + directory.word()
                    + " "
                    + shard));
    return missing == 0;
  }

  private static Exit end(boolean moved, Report report) {
    return moved
        ? report.ok()
        : report.bad(Exit.UNFINISHED, "A move waits for more admins' approval.");
  }

  @CommandLine.Command(
      name = "move",
      description = {
        "As an admin, move a top-level directory to another shard. Its reads and writes wait"
            + " meanwhile.",
        "If this is interrupted, the nodes finish the move."
      },
      footer = "  quorate shards move accounts 2")
  static final class Move extends ClientAction {
    @Parameters(index = "0", paramLabel = "DIRECTORY", description = "A key without a slash.")
    String directory = "";

    @Parameters(index = "1", paramLabel = "SHARD", description = "Its new shard's number.")
    int target;

    @Option(names = "--key", order = 1, paramLabel = "NAME", description = "Sign with this key.")
    @Nullable String key;

    @Override
    protected Exit run(Report report) {
      KeyPath path = KeyPath.parse(directory);
      path.checkDirectory();
      try (TreeClient tree = sharded(this, key)) {
        DirectoryMover mover = new DirectoryMover(tree.writer());
        mover.resume();
        boolean moved = move(mover, path, target, report);
        if (!tree.values(ReadConsistency.NEWEST, List.of(path)).entry(path).exists()) {
          report.text("NOTE", "It holds no keys so far.");
        }
        return end(moved, report);
      }
    }
  }

  @CommandLine.Command(
      name = "plan",
      description =
          "Learn from the signed blocks which directories are used together, and show the moves"
              + " that would help.",
      footer = "  quorate shards plan --blocks 1000")
  static class Plan extends ClientAction {
    @Option(
        names = "--blocks",
        order = 1,
        paramLabel = "N",
        description =
            "Learn from this many of each shard's newest blocks with transactions (default: 500).")
    int blocks = 500;

    @Override
    protected Exit run(Report report) {
      try (TreeClient tree = sharded(this, null)) {
        plan(tree, report);
        return report.ok();
      }
    }

    @CanIgnoreReturnValue
    PlacementPlan plan(TreeClient tree, Report report) {
      if (blocks < 1) {
        throw new InputException("--blocks must be 1 or more, not %d.", blocks);
      }
      PlacementPlan plan = PlacementPlan.learn(tree, blocks);
      report.number("COMMANDS", plan.commands());
      ObjectNode moves =
          report
              .json()
              .put("localNow", plan.now().local())
              .put("localPlanned", plan.planned().local())
              .put("gain", plan.gain())
              .putObject("moves");
      plan.moves()
          .forEach(
              (directory, shard) -> {
                moves.put(directory, shard);
                report.line("MOVE", Report.word(directory) + " " + shard);
              });
      report.line(
          "LOCAL",
          String.format(
              Locale.ROOT,
              "%.1f%% of them need one shard now, and %.1f%% would",
              100 * plan.now().local(),
              100 * plan.planned().local()));
      report.line(
          "GAIN",
          plan.moves().isEmpty()
              ? "none worth a move"
              : String.format(
                  Locale.ROOT,
                  "%.2f times the throughput, estimated from the busiest shard's work",
                  plan.gain()));
      return plan;
    }
  }

  @CommandLine.Command(
      name = "rebalance",
      description =
          "As an admin, make the plan and carry it out, one directory at a time. After an"
              + " interruption, run it again.",
      footer = "  quorate shards rebalance")
  static final class Rebalance extends Plan {
    @Option(names = "--key", order = 2, paramLabel = "NAME", description = "Sign with this key.")
    @Nullable String key;

    @Override
    protected Exit run(Report report) {
      try (TreeClient tree = sharded(this, key)) {
        DirectoryMover mover = new DirectoryMover(tree.writer());
        mover.resume();
        boolean moved = true;
        for (Map.Entry<String, Integer> move : plan(tree, report).moves().entrySet()) {
          moved &= move(mover, KeyPath.parse(move.getKey()), move.getValue(), report);
        }
        return end(moved, report);
      }
    }
  }

  @CommandLine.Command(
      name = "trust",
      description =
          "As an admin, tell every shard where one of them has its nodes, or which chain has taken"
              + " over from it.",
      footer =
          "  quorate shards trust genesis.json node5.example.org:26657 node6.example.org:26657")
  static final class Retrust extends AdminAction {
    @Parameters(index = "0", paramLabel = "GENESIS", description = "That shard's genesis file.")
    Path genesis = Path.of("");

    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "ADDR",
        description = "Its nodes' RPC.")
    List<String> addresses = new ArrayList<>();

    @Override
    protected Statement statement() {
      return new Statement.TrustShard(
          Shard.of(
              GenesisFile.trust(genesis),
              addresses.stream().map(address -> NodeAddress.parse(address).toString()).toList()));
    }
  }
}
