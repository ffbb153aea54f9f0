package io.quorate.proxy.tree;

import static java.util.Objects.requireNonNull;

import io.quorate.client.QuorateException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Guard;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.chain.UnfinishedException;
import io.quorate.proxy.shards.ConsistentCut;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * Deletes a subtree as somebody saw it. Each deletion is guarded by the value that they saw, and no
 * other key is named, so no newer value can be lost. More than 500 values take several
 * transactions.
 */
public record GuardedDeletion(TreeWriter writer, KeyPath top, long seenHeight) {
  private static final int BATCH_BYTES = 100_000;

  /** Returns what was deleted, or nothing if the subtree had changed, so that nothing was. */
  public Optional<TreeDeletion.Done> run() {
    TreeClient tree = writer.tree();
    ConsistentCut seen = tree.beneath(ReadConsistency.at(seenHeight), top);
    if (!seen.entry(top).exists()
        || !seen.entry(top).equals(tree.beneath(ReadConsistency.LINEARIZABLE, top).entry(top))) {
      return Optional.empty();
    }
    TreeDeletion.Done done = null;
    for (Iterator<ProvedState.Item> rest = seen.values(top.subtree()).iterator();
        rest.hasNext(); ) {
      long deleted = done == null ? 0 : done.deleted();
      try {
        ProvedWrite written = writer.write(batch(rest)).orThrow();
        if (written.outcome().otherwise() && done == null) {
          return Optional.empty();
        } else if (written.outcome().otherwise()) {
          throw stopped(deleted, "Somebody has changed one of the others since.");
        }
        done = new TreeDeletion.Done(written, deleted);
      } catch (QuorateException e) {
        throw done == null ? e : stopped(deleted, String.valueOf(e.getMessage()));
      }
    }
    return Optional.ofNullable(done);
  }

  private static Command batch(Iterator<ProvedState.Item> rest) {
    List<Guard> guards = new ArrayList<>();
    for (long bytes = 0;
        rest.hasNext() && bytes < BATCH_BYTES && guards.size() < Limits.COMMAND_PARTS / 2; ) {
      ProvedState.Item item = rest.next();
      Bytes value = requireNonNull(item.value());
      guards.add(new Guard(item.key(), Guard.Test.EQUALS, value));
      bytes += 2L * item.key().key().size() * item.key().lineage().size() + value.size();
    }
    return new Command(
        guards,
        guards.stream().<Statement>map(guard -> new Statement.Delete(guard.key(), false)).toList(),
        List.of(),
        Command.AUTOMATIC);
  }

  private static UnfinishedException stopped(long deleted, String why) {
    return new UnfinishedException("The deletion stopped after " + deleted + " values. " + why);
  }
}
