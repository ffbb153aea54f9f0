package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a chain takes over from one that a verdict ended.
 *
 * @param height the last block that counts; the new chain begins with the next
 * @param root the old chain's right app hash after that block
 * @param verdict the digest of the verdict's evidence
 */
public record Succession(String oldChainId, long height, Hash root, Hash verdict) {
  /** Returns the new chain's first state: the old one, with another id and other validators. */
  public Trie state(Trie old, String chainId, Roster validators) {
    if (!old.hash().equals(root)) {
      throw new VerificationException(
          Rule.PROOF_ROOT,
          "The state has the root %s, but the genesis names %s.",
          old.hash(),
          root);
    }
    if (Shard.numberOf(chainId) != Shard.numberOf(oldChainId)) {
      throw new InputException(
          "A chain's id must end in the same .shard-N as that of the chain that it takes over"
              + " from.");
    }
    List<Leaf> puts = new ArrayList<>(validators.leaves());
    puts.add(
        new Leaf(
            SystemKeys.CHAIN,
            Bytes.of(
                SystemRecords.chain(old.find(SystemKeys.CHAIN)).toBuilder()
                    .setChainId(chainId)
                    .setPredecessor(oldChainId)
                    .setVerdict(verdict.toByteString())
                    .build())));
    Set<PublicKey> staying = Set.copyOf(validators.set().keys());
    return old.with(
        puts,
        Roster.of(old).set().keys().stream()
            .filter(key -> !staying.contains(key))
            .map(SystemKeys::validator)
            .toList());
  }
}
