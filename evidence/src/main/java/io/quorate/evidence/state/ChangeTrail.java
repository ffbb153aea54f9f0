package io.quorate.evidence.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.StateWire;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/**
 * The changes of a key, or of it and all beneath it, on one chain. Each state proves when the last
 * one before it was, so none can be left out. Stored receipts hold the pages that this asks for, so
 * a change here needs a new version.
 *
 * @param states gives the state after a block
 */
public record ChangeTrail(LongFunction<ProvedState> states, KeyPath key, boolean recursive) {
  /**
   * Where any changes that a walk did not give lie: at or below a height of a shard. The height is
   * 0 if there are none.
   *
   * @param elsewhere whether the walk began on a shard that was not serving the key
   */
  public record Rest(int shard, long height, boolean elsewhere) {}

  /** Hands over the changes up to a state, newest first, for as long as the taker returns true. */
  public static Rest walk(
      ProvedState upTo,
      TrailQuery query,
      LongFunction<ProvedState> states,
      Predicate<ProvedChange> taker) {
    return new ChangeTrail(
            height -> height == upTo.height() ? upTo : states.apply(height),
            query.key(),
            query.recursive())
        .walk(upTo, query, taker);
  }

  private Rest walk(ProvedState upTo, TrailQuery query, Predicate<ProvedChange> taker) {
    boolean placed = upTo.shard() != 0 && !key.isRoot();
    ShardWire.Location arrival =
        !placed ? ShardWire.Location.getDefaultInstance() : upTo.location(key.directory());
    boolean elsewhere = placed && !Locations.isAt(upTo.shard(), arrival);
    long from = query.fromHeight();
    int taken = 0;
    // The receipt of one block's changes needs no other page.
    long height = upTo.height() <= from ? upTo.height() : last(upTo);
    while (height >= Math.max(from, arrival.getHeight())) {
      int before =
          height == upTo.height()
              ? query.beforePosition().orElse(Integer.MAX_VALUE)
              : Integer.MAX_VALUE;
      int left = query.limit() == PageQuery.NO_LIMIT ? PageQuery.NO_LIMIT : query.limit() - taken;
      for (ProvedChange change : in(height, before, left)) {
        if (!taker.test(change) || ++taken == query.limit()) {
          return new Rest(upTo.shard(), height, elsewhere);
        }
      }
      height = height == from ? height - 1 : lastBefore(height);
    }
    if (height < arrival.getHeight() && from <= arrival.getHeight()) {
      return new Rest(arrival.getOrigin(), arrival.getOriginHeight(), elsewhere);
    }
    // This shard has no record of what was deleted before the directory came.
    return new Rest(
        upTo.shard(),
        arrival.getOrigin() == 0 ? height : Math.max(height, arrival.getHeight()),
        elsewhere);
  }

  /**
   * Returns a height, up to the state's, after which nothing of these keys changed; 0 if nothing
   * ever did.
   */
  public long last(ProvedState state) {
    Leaf leaf = state.leaf(key.key());
    Entry entry = Entry.of(leaf);
    if (leaf != null && (recursive || entry.value() != null)) {
      return Math.min(state.height(), recursive ? entry.height() : entry.valueHeight());
    }
    // What is absent last changed when it, or a tree that held it, was removed.
    long removed =
        state.leaves(key.lineage().stream().map(SystemKeys::removal).toList()).values().stream()
            .mapToLong(SystemRecords::removal)
            .max()
            .orElse(0);
    return Math.min(state.height(), removed);
  }

  public long lastBefore(long height) {
    return last(states.apply(height - 1));
  }

  /**
   * Returns the newest of one block's changes of these keys that lie before a position, newest
   * first.
   */
  public List<ProvedChange> in(long height, int beforePosition, int limit) {
    ProvedState state = states.apply(height);
    StateWire.Head head = state.head();
    if (head.getHeight() != height || head.getChanges().isEmpty()) {
      return List.of();
    }
    Hash root = Hash.from(Bytes.of(head.getChanges()));
    return state
        .changes(
            root,
            query(state, root, beforePosition, limit),
            (page, leaf) -> new ProvedChange(state.header(), page, leaf))
        .sorted(Comparator.comparingInt(ProvedChange::position).reversed())
        .toList();
  }

  private PageQuery query(ProvedState state, Hash root, int beforePosition, int limit) {
    Range own = Range.under(key.key());

    Ranges all = recursive ? Ranges.of(own, key.descendants()) : Ranges.of(own);
    if (limit == PageQuery.NO_LIMIT && beforePosition == Integer.MAX_VALUE) {
      return new PageQuery(all, PageQuery.Content.ATTACHMENTS);
    }
    // Changes lie in the order of their keys, so it takes all the keys to find the newest.
    List<Bytes> newest =
        state
            .changes(root, new PageQuery(all, PageQuery.Content.KEYS), (page, leaf) -> leaf.key())
            .filter(place -> ProvedChange.positionIn(place) < beforePosition)
            .sorted(Comparator.comparingInt(ProvedChange::positionIn).reversed())
            .limit(limit)
            .toList();
    return new PageQuery(Ranges.ofKeys(newest), PageQuery.Content.ATTACHMENTS);
  }
}
