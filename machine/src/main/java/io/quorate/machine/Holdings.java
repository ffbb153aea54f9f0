package io.quorate.machine;

import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.KeyPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The keys that some holds cover. */
final class Holdings {
  private final Map<KeyPath, Want.Reach> reaches = new HashMap<>();

  Holdings(List<Want> wants) {
    wants.forEach(
        want ->
            reaches.merge(
                want.path(), want.reach(), (one, other) -> one.includes(other) ? one : other));
  }

  /** A hold on the root does not count here, as it covers only what its shard has. */
  boolean names(Want want) {
    return !want.path().isRoot()
        && (has(want)
            || want.path().lineage().stream()
                .anyMatch(above -> !above.isRoot() && has(Want.tree(above))));
  }

  boolean has(Want want) {
    Want.Reach held = reaches.get(want.path());
    return held != null && held.includes(want.reach());
  }
}
