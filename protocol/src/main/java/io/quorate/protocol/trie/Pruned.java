package io.quorate.protocol.trie;

import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;

/** A subtree that a proof does not show. */
record Pruned(Hash hash) implements Link {
  @Override
  public Node load() {
    throw new VerificationException(
        Rule.PROOF_COMPLETE, "The proof hides the subtree %s, which is needed.", hash);
  }
}
