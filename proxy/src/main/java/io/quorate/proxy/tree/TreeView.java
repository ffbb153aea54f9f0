package io.quorate.proxy.tree;

import io.quorate.client.History;
import io.quorate.client.Receipt;
import io.quorate.client.View;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.ReadConsistency;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** A view of a tree. On one chain it keeps to the state that it began with. */
final class TreeView extends View {
  private final TreeClient tree;
  private final Optional<ProvedState> pinned;
  private final ReadConsistency consistency;

  TreeView(TreeClient tree, ReadConsistency consistency) {
    this.tree = tree;
    this.pinned =
        tree.isSharded() ? Optional.empty() : Optional.of(consistency.stateOf(tree.main()));
    this.consistency =
        pinned.map(state -> new ReadConsistency(chain -> state, true)).orElse(consistency);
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
    List<String> names = new ArrayList<>();
    KeyPath path = KeyPath.parse(key);
    tree.beneath(consistency, path).list(path, false, child -> names.add(child.name()));
    return names;
  }

  @Override
  public void forEach(String prefix, BiConsumer<String, Bytes> each) {
    KeyPath top = KeyPath.parse(prefix);
    tree.beneath(consistency, top)
        .walk(
            top.subtree(),
            null,
            true,
            item -> {
              Optional.ofNullable(item.value())
                  .ifPresent(value -> each.accept(item.key().toString(), value));
              return true;
            });
  }

  @Override
  public History history(String key, int least) {
    return tree.history(consistency, KeyPath.parse(key), false).newest(least);
  }

  @Override
  public Receipt receipt(List<String> keys) {
    return Receipt.parse(
        tree.values(consistency, paths(keys)).receiptOfValues(paths(keys)).toString());
  }

  private static List<KeyPath> paths(List<String> keys) {
    return keys.stream().map(KeyPath::parse).toList();
  }
}
