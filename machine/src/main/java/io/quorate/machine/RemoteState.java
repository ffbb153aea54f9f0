package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Rule;
import io.quorate.protocol.Rules;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.LeafLookup;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Other shards' keys as a small state of its own, on which a command runs as it does on any. */
final class RemoteState {
  private final HeldKeys holdings;
  private final List<HeldKeys> byShard;
  private final MeteredState view;

  /**
   * Takes what has been proved, and may throw anything if a shard has signed nonsense.
   *
   * @param others every shard but this one, or none if the root is not to be read
   */
  private RemoteState(
      List<Hold> holds, List<ShardWire.Item> items, List<Integer> others, Meter meter) {
    holdings = new HeldKeys(holds.stream().map(Hold::access).toList());
    byShard = others.stream().map(shard -> new HeldKeys(Hold.accessesOf(shard, holds))).toList();
    Map<Bytes, Leaf> leaves = new TreeMap<>();
    Tally all = Tally.NONE;
    for (ShardWire.Item item : items) {
      ChangeLog.Change key = ShardItems.change(item);
      all = key.key().equals(KeyPath.ROOT.key()) ? all.plus(ShardItems.tally(item)) : all;
      leaves.put(key.key(), leaf(key.key(), key.value(), ShardItems.tally(item)));
    }
    leaves.put(KeyPath.ROOT.key(), leaf(KeyPath.ROOT.key(), null, all));
    view = new MeteredState(new Overlay(Trie.of(List.copyOf(leaves.values()))), meter);
  }

  /** Takes what participants have locked and read. */
  static RemoteState locked(
      List<Hold> holds, List<ShardWire.Item> items, StateWire.Chain chain, Meter meter) {
    return VerifiedEvidence.checked(
        () ->
            new RemoteState(
                holds,
                items,
                IntStream.rangeClosed(1, chain.getShards())
                    .filter(shard -> shard != chain.getShard())
                    .boxed()
                    .toList(),
                meter));
  }

  /** Checks that each input's shard had it, unlocked, and takes it. */
  static RemoteState carried(Statement.RunOn run, MeteredState view, Rules rules) {
    view.charge(Fuel.evidence(run.evidence()));
    List<Hold> proved = new ArrayList<>();
    List<ShardWire.Item> items = new ArrayList<>();
    for (ShardWire.Evidence evidence : run.evidence()) {
      VerifiedEvidence said = VerifiedEvidence.of(evidence, view, rules);
      List<KeyAccess> accesses = Hold.accessesOf(said.shard(), run.inputs());
      view.charge(
          accesses.stream()
              .mapToLong(
                  access ->
                      (long) access.path().lineage().size()
                          * (Fuel.STEP + access.path().key().size()))
              .sum());
      items.addAll(
          said.read(0, Barriers.withKeys(accesses), page -> inputs(said.shard(), accesses, page)));
      accesses.forEach(access -> proved.add(new Hold(said.shard(), access)));
    }
    return VerifiedEvidence.checked(() -> new RemoteState(proved, items, List.of(), view.meter()));
  }

  private static List<ShardWire.Item> inputs(int shard, List<KeyAccess> accesses, ProvedPage page) {
    LeafLookup state = LeafLookup.of(page.leaves());
    if (accesses.stream()
        .anyMatch(
            access ->
                access.path().isRoot()
                    || access.reach() == KeyAccess.Reach.TREE
                    || Barriers.objection(access, shard, state).isPresent())) {
      throw new VerificationException(Rule.OWNED, "An input is not that shard's to give.");
    }
    return page.leaves().stream()
        .filter(leaf -> KeyPath.isKey(leaf.key()))
        .map(
            leaf ->
                ShardItems.of(
                    KeyPath.fromKey(leaf.key()),
                    ShardItems.value(page, leaf),
                    Entry.of(leaf).beneath()))
        .toList();
  }

  MeteredState view() {
    return view;
  }

  boolean names(KeyAccess access) {
    return holdings.names(access);
  }

  /** Whether every other shard has given this much of its root. */
  boolean hasRoot(KeyAccess.Reach reach) {
    return !byShard.isEmpty()
        && byShard.stream().allMatch(held -> held.has(new KeyAccess(KeyPath.ROOT, reach)));
  }

  private static Leaf leaf(Bytes key, @Nullable Bytes value, Tally beneath) {
    Bytes record = new Entry(0, value == null ? null : HeldValue.of(value), beneath).encode();
    var unused = Entry.decode(record);
    return new Leaf(key, record, value == null ? null : Attachment.of(value));
  }
}
