package io.quorate.shards;

import static java.util.Objects.requireNonNull;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.UnfinishedException;
import io.quorate.proxy.Written;
import io.quorate.proxy.rpc.Deadline;
import io.quorate.proxy.shards.Courier;
import io.quorate.proxy.shards.Removal;
import io.quorate.proxy.shards.Tree;
import io.quorate.proxy.shards.TreeWriter;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * An admin's moves of directories. Each is in the shards' states from its first step on, so whoever
 * comes next can finish it.
 */
public final class Mover {
  /** A step may have to wait for the locks of a client that died. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final TreeWriter writer;
  private final Tree tree;
  private final Courier courier;

  public Mover(TreeWriter writer) {
    this.writer = writer;
    this.tree = writer.tree();
    this.courier = new Courier(tree.shards());
  }

  /** Finishes the moves that are under way, on the shards that answer. */
  public void resume() {
    tree.shards()
        .begin(
            tree.shards().numbers(),
            shard -> tree.shards().get(shard).readSettled().under(SystemKeys.MOVES))
        .forEach(
            (shard, moves) ->
                moves
                    .exceptionally(away -> List.of())
                    .join()
                    .forEach(move -> carry(shard, SystemKeys.pathIn(move))));
  }

  /** Returns how many more admins must approve. With none, the directory is there. */
  public long move(KeyPath directory, int shard) {
    Statement.Move move = new Statement.Move(directory, tree.shards().get(shard).shard());
    int owner = requireNonNull(tree.locate(Set.of(directory)).get(directory));
    // Nobody serves a directory that is on its way, so none is sent to a shard that is down.
    Snapshot target = tree.shards().get(shard).read();
    if (owner == shard && target.place(directory).getEpoch() > 0) {
      return 0;
    }
    Written begun = writer.write(Command.of(move)).orThrow();
    long missing = Long.parseLong(begun.outcome().value().text());
    if (missing == 0) {
      carry(tree.of(begun).shard(), directory);
    }
    return missing;
  }

  private void carry(int source, KeyPath directory) {
    try {
      new Removal(courier, source, directory, () -> Deadline.in(PATIENCE)).run();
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
