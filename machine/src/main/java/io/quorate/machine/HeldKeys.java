package io.quorate.machine;

import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.KeyAccess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The keys that some holds cover. */
final class HeldKeys {
  private final Map<KeyPath, KeyAccess.Reach> reaches = new HashMap<>();

  HeldKeys(List<KeyAccess> accesses) {
    accesses.forEach(
        access ->
            reaches.merge(
                access.path(), access.reach(), (one, other) -> one.includes(other) ? one : other));
  }

  /** A hold on the root does not count here, as it covers only what its shard has. */
  boolean names(KeyAccess access) {
    return !access.path().isRoot()
        && (has(access)
            || access.path().lineage().stream()
                .anyMatch(above -> !above.isRoot() && has(KeyAccess.tree(above))));
  }

  boolean has(KeyAccess access) {
    KeyAccess.Reach held = reaches.get(access.path());
    return held != null && held.includes(access.reach());
  }
}
