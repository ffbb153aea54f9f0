package io.quorate.operations.shards;

import static java.util.Objects.requireNonNull;

import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.UnfinishedException;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.shards.DirectoryMove;
import io.quorate.proxy.shards.StepRelayer;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWriter;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * An admin's moves of directories. Each is in the shards' states from its first step on, so whoever
 * comes next can finish it.
 */
public final class DirectoryMover {
  /** A step may have to wait for the locks of a client that died. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final TreeWriter writer;
  private final TreeClient tree;
  private final StepRelayer relayer;

  public DirectoryMover(TreeWriter writer) {
    this.tree = writer.tree();
    this.writer = writer;
    this.relayer = new StepRelayer(tree.shards());
  }

  /** Finishes the moves that are under way, on the shards that answer. */
  public void resume() {
    tree.shards()
        .attemptEach(
            tree.shards().numbers(),
            shard -> tree.shards().get(shard).readSettled().under(SystemKeys.MOVES))
        .forEach(
            (shard, moves) ->
                Futures.result(moves)
                    .orElse(List.of())
                    .forEach(move -> carry(shard, SystemKeys.pathIn(move))));
  }

  /** Returns how many more admins must approve. With none, the directory is there. */
  public long move(KeyPath directory, int shard) {
    Statement.Move move = new Statement.Move(directory, tree.shards().get(shard).shard());
    int owner = requireNonNull(tree.reader().locate(Set.of(directory)).get(directory));
    // Nobody serves a directory that is on its way, so none is sent to a shard that is down.
    ProvedState target = tree.shards().get(shard).read();
    if (owner == shard && target.location(directory).getEpoch() > 0) {
      return 0;
    }
    ProvedWrite begun = writer.write(Command.of(move)).orThrow();
    long missing = Long.parseLong(begun.outcome().value().text());
    if (missing == 0) {
      carry(begun.shard(), directory);
    }
    return missing;
  }

  private void carry(int source, KeyPath directory) {
    try {
      new DirectoryMove(
              relayer, source, directory, () -> tree.main().environment().deadline(PATIENCE))
          .run();
    } catch (UnreachableException e) {
      throw new UnfinishedException(
          "The move of "
              + directory.word()
              + " is not finished. Nothing is lost: the nodes go on with it once the shards answer."
              + " "
              + e.getMessage());
    }
  }
}
