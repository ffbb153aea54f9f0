package io.quorate.machine;

import io.quorate.machine.wasm.Program;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The state from before a block. It walks to each key once, and charges for that walk at every
 * lookup.
 */
final class BaseState {
  private record Found(@Nullable Leaf leaf, long fuel) {}

  private final Trie trie;
  private final Map<Bytes, Found> found = new ConcurrentHashMap<>();

  private final Map<Bytes, Bytes> modules = new ConcurrentHashMap<>();

  @SuppressWarnings("ModifiedButNotUsed") // Being here keeps each in the ProgramCache.
  private final Set<Program> programs = ConcurrentHashMap.newKeySet();

  BaseState(Trie trie) {
    this.trie = trie;
  }

  Trie trie() {
    return trie;
  }

  @Nullable Leaf find(Bytes key, Meter meter) {
    Found known = found.get(key);
    if (known != null) {
      meter.charge(known.fuel());
      return known.leaf();
    }
    long before = meter.used();
    Leaf leaf = trie.observedBy(meter).find(key);
    found.put(key, new Found(leaf, meter.used() - before));
    return leaf;
  }

  /** Looks up a key whose walk a command has paid for. */
  @Nullable Leaf find(Bytes key) {
    return find(key, Meter.unlimited());
  }

  /** Loads and checks a module once, however often it is asked for. */
  Bytes module(Leaf leaf) {
    return modules.computeIfAbsent(
        leaf.key(), unused -> Deployed.checked(leaf, trie.attachment(leaf)));
  }

  void hold(Program program) {
    programs.add(program);
  }
}
