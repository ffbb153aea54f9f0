package io.quorate.machine;

import io.quorate.protocol.trie.Trie;
import java.util.List;

/** The state after a block, and a result for each of its transactions. */
public record Executed(Trie state, List<TxResult> results) {
  public Executed {
    results = List.copyOf(results);
  }
}
