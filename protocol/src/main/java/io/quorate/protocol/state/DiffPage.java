package io.quorate.protocol.state;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.LeafDiff;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The first keys of a range whose values differ between two states. A node makes it from its store,
 * and a client makes it again from the node's proofs. Both end it at the same key, so the node
 * chooses nothing.
 *
 * @param rest what is left of the range for the next page
 */
public record DiffPage(List<Difference> differences, Optional<Range> rest) {
  /** A key's value in each state, if it has one there. */
  public record Difference(KeyPath key, Optional<Bytes> before, Optional<Bytes> after) {}

  /** Returns what a client needs to make the page. */
  public static QueryWire.DiffProof prove(Trie before, Trie after, Range range) {
    Recorder old = new Recorder();
    Recorder now = new Recorder();
    var unused = of(before.observedBy(old), after.observedBy(now), range);
    return QueryWire.DiffProof.newBuilder()
        .setBefore(old.proofOf(before))
        .setAfter(now.proofOf(after))
        .build();
  }

  /** Takes the signed root of each state, and the caller's own range. */
  public static DiffPage verify(Hash before, Hash after, Range range, QueryWire.DiffProof proof) {
    return of(
        ShownTrie.under(before, proof.getBefore()),
        ShownTrie.under(after, proof.getAfter()),
        range);
  }

  private static DiffPage of(Trie before, Trie after, Range range) {
    if (!KeyPath.isKey(range.from()) || range.to().compareTo(KeyPath.ROOT.descendants().to()) > 0) {
      throw new InputException("Only the keys of the tree can be compared.");
    }
    List<Difference> found = new ArrayList<>();
    LeafDiff leaves = new LeafDiff(before, after, range);
    long bytes = 0;
    for (int count = 1; ; count++) {
      LeafDiff.Pair pair = leaves.next().orElse(null);
      if (pair == null) {
        return new DiffPage(found, Optional.empty());
      }
      // Leaves also differ by their heights, and by what lies beneath them.
      HeldValue old = Entry.of(pair.before()).value();
      HeldValue now = Entry.of(pair.after()).value();
      if (!Objects.equals(old, now)) {
        found.add(
            new Difference(
                KeyPath.fromKey(pair.key()),
                value(before, pair.before()),
                value(after, pair.after())));
        bytes += (old == null ? 0L : old.size()) + (now == null ? 0 : now.size());
      }
      if (count == Limits.PAGE_LEAVES || bytes > Limits.PAGE_BYTES) {
        return new DiffPage(
            found, Ranges.of(range).from(pair.key().append(0)).list().stream().findAny());
      }
    }
  }

  private static Optional<Bytes> value(Trie state, @Nullable Leaf leaf) {
    return Optional.ofNullable(Entry.of(leaf).value())
        .map(held -> held.read(() -> state.attachment(requireNonNull(leaf))));
  }
}
