package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.shard.Hold;
import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Fuel;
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
final class Foreign {
  private final Holdings holdings;
  private final List<Holdings> byShard;
  private final View view;

  /**
   * Takes what has been proved, and may throw anything if a shard has signed nonsense.
   *
   * @param others every shard but this one, or none if the root is not to be read
   */
  private Foreign(List<Hold> holds, List<ShardWire.Item> items, List<Integer> others, Meter meter) {
    holdings = new Holdings(holds.stream().map(Hold::want).toList());
    byShard = others.stream().map(shard -> new Holdings(Hold.wantsOf(shard, holds))).toList();
    Map<Bytes, Leaf> leaves = new TreeMap<>();
    Tally all = Tally.NONE;
    for (ShardWire.Item item : items) {
      ChangeLog.Change key = Items.change(item);
      all = key.key().equals(KeyPath.ROOT.key()) ? all.plus(Items.tally(item)) : all;
      leaves.put(key.key(), leaf(key.key(), key.value(), Items.tally(item)));
    }
    leaves.put(KeyPath.ROOT.key(), leaf(KeyPath.ROOT.key(), null, all));
    view = new View(new Overlay(Trie.of(List.copyOf(leaves.values()))), meter);
  }

  /** Takes what participants have locked and read. */
  static Foreign locked(
      List<Hold> holds, List<ShardWire.Item> items, StateWire.Chain chain, Meter meter) {
    return Testimony.checked(
        () ->
            new Foreign(
                holds,
                items,
                IntStream.rangeClosed(1, chain.getShards())
                    .filter(shard -> shard != chain.getShard())
                    .boxed()
                    .toList(),
                meter));
  }

  /** Checks that each input's shard had it, unlocked, and takes it. */
  static Foreign carried(Statement.RunOn run, View view) {
    view.charge(Fuel.evidence(run.evidence()));
    List<Hold> proved = new ArrayList<>();
    List<ShardWire.Item> items = new ArrayList<>();
    for (ShardWire.Evidence evidence : run.evidence()) {
      Testimony said = Testimony.of(evidence, view);
      List<Want> wants = Hold.wantsOf(said.shard(), run.inputs());
      view.charge(
          wants.stream()
              .mapToLong(
                  want ->
                      (long) want.path().lineage().size() * (Fuel.STEP + want.path().key().size()))
              .sum());
      items.addAll(
          said.read(0, Want.withBarriers(wants), page -> inputs(said.shard(), wants, page)));
      wants.forEach(want -> proved.add(new Hold(said.shard(), want)));
    }
    return Testimony.checked(() -> new Foreign(proved, items, List.of(), view.meter()));
  }

  private static List<ShardWire.Item> inputs(int shard, List<Want> wants, ProvedPage page) {
    Want.State state = Want.State.of(page.leaves());
    if (wants.stream()
        .anyMatch(
            want ->
                want.path().isRoot()
                    || want.reach() == Want.Reach.TREE
                    || want.objection(shard, state).isPresent())) {
      throw new VerificationException(Rule.OWNED, "An input is not that shard's to give.");
    }
    return page.leaves().stream()
        .filter(leaf -> KeyPath.isKey(leaf.key()))
        .map(
            leaf ->
                Items.of(
                    KeyPath.fromKey(leaf.key()), Items.value(page, leaf), Entry.of(leaf).beneath()))
        .toList();
  }

  View view() {
    return view;
  }

  boolean names(Want want) {
    return holdings.names(want);
  }

  /** Whether every other shard has given this much of its root. */
  boolean hasRoot(Want.Reach reach) {
    return !byShard.isEmpty()
        && byShard.stream().allMatch(held -> held.has(new Want(KeyPath.ROOT, reach)));
  }

  private static Leaf leaf(Bytes key, @Nullable Bytes value, Tally beneath) {
    Bytes record = new Entry(0, value == null ? null : HeldValue.of(value), beneath).encode();
    var unused = Entry.decode(record);
    return new Leaf(key, record, value == null ? null : Attachment.of(value));
  }
}
