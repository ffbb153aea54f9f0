package io.quorate.proxy;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.state.KeyPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The values that a client has proved under one root. They stay true of that root for good, so
 * while read indexes go on confirming it, they need no second proof.
 */
final class ProvedValues {
  private static final long MOST_BYTES = 4_000_000;
  private static final int ENTRY_BYTES = 100;

  private final Hash root;
  private final Map<KeyPath, Optional<Bytes>> values = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();

  ProvedValues(Hash root) {
    this.root = root;
  }

  boolean isOf(Snapshot state) {
    return root.equals(state.header().appHash());
  }

  /** Returns the keys' values in a state with this root, and proves those that are new. */
  List<Optional<Bytes>> get(Snapshot state, List<KeyPath> keys) {
    if (!isOf(state)) {
      throw new IllegalArgumentException("That state has another root.");
    }
    Map<KeyPath, Optional<Bytes>> fetched = new HashMap<>();
    for (Snapshot.Item item :
        state.items(keys.stream().filter(key -> !values.containsKey(key)).toList())) {
      Optional<Bytes> value = Optional.ofNullable(item.value());
      fetched.put(item.key(), value);
      if (bytes.addAndGet(
              ENTRY_BYTES + 2L * item.key().key().size() + value.map(Bytes::size).orElse(0))
          <= MOST_BYTES) {
        values.put(item.key(), value);
      }
    }
    return keys.stream()
        .map(key -> requireNonNull(fetched.getOrDefault(key, values.get(key))))
        .toList();
  }
}
