package io.quorate.store;

import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.state.Attachments;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** What a store was found to hold when all of it was hashed again. */
public record Inspection(long earliest, long height, Hash root, long leaves) {
  /**
   * Reads each row once, and throws {@link StoreException} at the first that is not what its hash
   * says.
   */
  public static Inspection of(Store store) {
    Store.Version newest =
        store
            .newest()
            .orElseThrow(
                () -> new InputException("The store is empty: its node has not begun a chain."));
    store.database.verifyChecksums();
    long earliest = store.oldestHeight().orElseThrow();
    long leaves = 0;
    for (long height = earliest; height <= newest.height(); height++) {
      try {
        Trie state =
            store.toScan(height).orElseThrow(() -> new InputException("Its root is missing."));
        leaves += walk(state, height == earliest ? 0 : height);
        checkChanges(store, height, state);
      } catch (VerificationException | InputException e) {
        throw store.database.damaged("version " + height + " is not whole. " + e.getMessage());
      }
    }
    return new Inspection(earliest, newest.height(), newest.state().hash(), leaves);
  }

  /**
   * Loading a link checks its hash. What an earlier version wrote was checked with that version.
   */
  private static long walk(Trie state, long writtenSince) {
    long leaves = 0;
    Deque<Node> todo = new ArrayDeque<>(List.of(state.root()));
    while (!todo.isEmpty()) {
      Node node = todo.pop();
      if (node instanceof Pages.Stored stored && stored.address().version() >= writtenSince) {
        todo.push(stored.load());
      } else if (node instanceof Inner fork) {
        todo.push(fork.right());
        todo.push(fork.left());
      } else if (node instanceof Leaf leaf) {
        if (!(leaf.attachment() instanceof Pages.StoredAttachment stored)
            || stored.address().version() >= writtenSince) {
          var unused = Attachments.checked(leaf, () -> state.attachment(leaf));
        }
        leaves++;
      }
    }
    return leaves;
  }

  /** A version without a note came from a genesis or a snapshot, and not from a block. */
  private static void checkChanges(Store store, long height, Trie state) {
    StateWire.Head head = SystemRecords.head(state.find(SystemKeys.HEAD));
    if (head.getHeight() == height
        && !head.getChanges().isEmpty()
        && store.note(height).isPresent()
        && store
            .changes(height)
            .filter(changes -> changes.hash().matches(head.getChanges()))
            .isEmpty()) {
      throw new InputException("Its changes are not those that its head record commits to.");
    }
  }
}
