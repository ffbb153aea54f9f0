package io.quorate.proxy.tree;

import io.quorate.client.QuorateException;
import io.quorate.evidence.state.Listing;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.chain.UnfinishedException;
import io.quorate.proxy.runtime.Progress;
import io.quorate.proxy.shards.ConsistentCut;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes a subtree. It first tries one transaction. If that is proved too large, it deletes the
 * keys in batches, and ends with the same transaction, which so proves that nothing is left.
 */
public final class TreeDeletion {
  private static final Logger LOG = LoggerFactory.getLogger(TreeDeletion.class);
  private static final int BATCH_BYTES = 150_000;
  private static final int KEYS_IN_FLIGHT = 8 * Limits.COMMAND_PARTS;

  /**
   * A deletion that has ended.
   *
   * @param last the write of the whole subtree, which may have failed
   * @param earlier how many values the batches before it deleted
   */
  public record Done(ProvedWrite last, long earlier) {
    public Done orThrow() {
      var unused = last.orThrow();
      return this;
    }

    public boolean isAtomic() {
      return earlier == 0;
    }

    /** Returns how many values are gone. */
    public long deleted() {
      return earlier + count(last);
    }
  }

  private final TreeWriter writer;
  private final TreeClient tree;
  private final Progress progress;
  private long deleted;

  public TreeDeletion(TreeWriter writer, Progress progress) {
    this.writer = writer;
    this.tree = writer.tree();
    this.progress = progress;
  }

  /** Takes a command of one deletion. One that states its fuel is never split. */
  public Done run(Command command) {
    ProvedWrite first = writer.write(command);
    Statement.Delete delete = (Statement.Delete) command.then().get(0);
    Failure failure = first.outcome().failure();
    // A repeat of a request id must have no effect, whatever became of its first run.
    if (failure == null
        || first.outcome().firstHeight() > 0
        || !delete.recursive()
        || command.fuel() != Command.AUTOMATIC
        || !(failure.is(Code.OUT_OF_FUEL) || failure.is(Code.TOO_MUCH_ACROSS))) {
      return new Done(first, 0);
    }
    KeyPath top = delete.key();
    ConsistentCut cut = tree.beneath(ReadConsistency.LINEARIZABLE, top);
    long total = cut.entry(top).beneath().valued();
    LOG.warn(
        "{} has {} values beneath it, too many for one transaction. They are deleted in several,"
            + " which is not atomic.",
        Printable.word(top.toString()),
        total);
    try {
      cut.states().forEach(state -> deleteFrom(tree.shards().get(state.shard()), top, total));
      // A request id that has failed for good would only repeat its failure.
      ProvedWrite last = writer.write(failure.isPassing() ? command : Command.of(delete)).orThrow();
      progress.at(total, total);
      return new Done(last, deleted);
    } catch (QuorateException | InputException e) {
      throw new UnfinishedException(
          "The deletion stopped with at least "
              + deleted
              + " of "
              + total
              + " values deleted. The same command deletes the rest. "
              + e.getMessage());
    }
  }

  private void deleteFrom(ChainClient shard, KeyPath top, long total) {
    for (Listing rest = Listing.of(top, true).limited(KEYS_IN_FLIGHT); ; ) {
      List<KeyPath> keys = shard.readSettled().keys(rest).toList();
      if (keys.isEmpty()) {
        return;
      }
      for (CompletableFuture<ProvedWrite> sent :
          batches(keys).stream().map(writer::submit).toList()) {
        deleted += count(shard.scheduler().join(sent).orThrow());
        progress.at(Math.min(deleted, total), total);
      }
      rest = rest.after(keys.get(keys.size() - 1).toString());
    }
  }

  private static List<Command> batches(List<KeyPath> keys) {
    List<List<Statement>> batches = new ArrayList<>();
    long bytes = BATCH_BYTES;
    for (KeyPath key : keys) {
      if (bytes >= BATCH_BYTES || batches.get(batches.size() - 1).size() == Limits.COMMAND_PARTS) {
        batches.add(new ArrayList<>());
        bytes = 0;
      }
      batches.get(batches.size() - 1).add(new Statement.Delete(key, false));
      // Each ancestor's leaf is written too.
      bytes += (long) key.key().size() * key.lineage().size();
    }
    return batches.stream().map(batch -> Command.of(batch.toArray(Statement[]::new))).toList();
  }

  private static long count(ProvedWrite written) {
    return written.outcome().values().stream()
        .mapToLong(count -> Long.parseLong(count.text()))
        .sum();
  }
}
