package io.quorate.machine;

import io.quorate.protocol.Hash;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import java.util.List;

/**
 * The state after a block, and a result for each of its transactions.
 *
 * @param changes the leaves of the block's trie of changes, in the order in which they were made,
 *     each with its value attached
 * @param validators each validator whose power is not what it was before the block; 0 is a removal
 */
public record Executed(
    Trie state, List<TxResult> results, List<Leaf> changes, List<ValidatorSet.Member> validators) {
  public static Executed unchanged(Trie state) {
    return new Executed(state, List.of(), List.of(), List.of());
  }

  public Executed {
    results = List.copyOf(results);
    changes = List.copyOf(changes);
    validators = List.copyOf(validators);
  }

  public Hash resultsHash() {
    return EngineHashes.results(results.stream().map(TxResult::signed).toList());
  }

  public Outputs outputs() {
    return Outputs.of(state, resultsHash());
  }
}
