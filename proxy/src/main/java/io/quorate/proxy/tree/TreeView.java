package io.quorate.proxy.tree;

import static java.util.Objects.requireNonNull;

import io.quorate.client.Change;
import io.quorate.client.ChangeRange;
import io.quorate.client.Difference;
import io.quorate.client.History;
import io.quorate.client.KeyRange;
import io.quorate.client.KeyValue;
import io.quorate.client.Receipt;
import io.quorate.client.View;
import io.quorate.evidence.state.Listing;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.shards.ConsistentCut;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A view of a tree. On one chain it keeps to the state that it began with. */
final class TreeView extends View {
  private final TreeClient tree;
  private final Optional<ProvedState> pinned;
  private final ReadConsistency consistency;

  TreeView(TreeClient tree, ReadConsistency consistency) {
    this.tree = tree;
    this.pinned =
        tree.isSharded() ? Optional.empty() : Optional.of(consistency.stateOf(tree.main()));
    this.consistency = pinned.map(consistency::pinnedTo).orElse(consistency);
  }

  @Override
  public long height() {
    return pinned
        .orElseThrow(() -> new IllegalStateException("Each shard has heights of its own."))
        .height();
  }

  @Override
  public List<Optional<Bytes>> getAll(List<String> keys) {
    List<KeyPath> paths = paths(keys);
    return tree.values(consistency, paths).items(paths).stream()
        .map(item -> Optional.ofNullable(item.value()))
        .toList();
  }

  @Override
  public List<String> list(String key) {
    return list(KeyRange.childrenOf(key)).stream().map(KeyValue::name).toList();
  }

  @Override
  public List<KeyValue> list(KeyRange range) {
    Listing listing = listingOf(range);
    ConsistentCut cut = tree.beneath(consistency, listing.key());
    return (listing.values()
            ? cut.items(listing)
                .map(item -> new KeyValue(item.key().toString(), Optional.ofNullable(item.value())))
            : cut.keys(listing).map(key -> new KeyValue(key.toString(), Optional.<Bytes>empty())))
        .toList();
  }

  @Override
  public long count(KeyRange range) {
    return tree.beneath(consistency, listingOf(range).key()).count(listingOf(range));
  }

  @Override
  public void diff(String prefix, View after, Consumer<Difference> each) {
    if (!(after instanceof TreeView other && other.tree.equals(tree))) {
      throw new InputException("Two views can be compared only if they are of the same client.");
    }
    KeyPath top = KeyPath.parse(prefix);
    tree.beneath(consistency, top)
        .diff(tree.beneath(other.consistency, top), top.subtree())
        .forEach(
            found ->
                each.accept(new Difference(found.key().toString(), found.before(), found.after())));
  }

  @Override
  public void forEach(String prefix, BiConsumer<String, Bytes> each) {
    KeyPath top = KeyPath.parse(prefix);
    tree.beneath(consistency, top)
        .values(top.subtree())
        .forEach(item -> each.accept(item.key().toString(), requireNonNull(item.value())));
  }

  @Override
  public History history(String key, int least) {
    return tree.history(consistency, request(ChangeRange.of(key).limit(least))).wholeBlocks(least);
  }

  @Override
  public History history(ChangeRange range) {
    KeyHistory history = tree.history(consistency, request(range));
    List<Change> changes = new ArrayList<>();
    KeyHistory.Walk walk = history.walk(changes::add);
    return new History(
        history.upTo().height(),
        changes,
        walk.rest().height(),
        walk.rest().shard(),
        walk.beforeTrust());
  }

  @Override
  public Receipt receipt(List<String> keys) {
    return Receipt.parse(
        tree.values(consistency.forReceipt(), paths(keys)).receiptOfValues(paths(keys)).toString());
  }

  @Override
  public Receipt receipt(KeyRange range) {
    Listing listing = listingOf(range);
    return Receipt.parse(
        tree.beneath(consistency.forReceipt(), listing.key()).receiptOfListing(listing).toString());
  }

  @Override
  public Receipt receipt(ChangeRange range) {
    return Receipt.parse(
        tree.history(consistency.forReceipt(), request(range))
            .walk(change -> true)
            .receipt()
            .toString());
  }

  private static HistoryRequest request(ChangeRange range) {
    return new HistoryRequest(
        KeyPath.parse(range.key()),
        range.recursive(),
        range.since().map(Moment.Time::new),
        range.limit(),
        range.after().map(HistoryRequest.Place::of));
  }

  private static List<KeyPath> paths(List<String> keys) {
    return keys.stream().map(KeyPath::parse).toList();
  }
}
