package io.quorate.evidence.verdict;

import io.quorate.machine.Block;
import io.quorate.machine.Executed;
import io.quorate.machine.ProvedRun;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.QueryWire;
import java.util.Optional;

/**
 * A signed block, run again on its read proof.
 *
 * @param readProof just the part of the given one that the run read
 */
record Reexecution(Block block, Executed executed, Outputs right, QueryWire.Proof readProof) {
  /** Returns the read proof's trie if it is of the state that the header signs. */
  static Optional<Trie> stateBefore(VerifiedHeader header, DisputeWire.Evidence given) {
    return CheckedEvidence.attempt(() -> ShownTrie.read(given.getReadProof()))
        .filter(state -> state.hash().matches(header.header().getAppHash()));
  }

  /**
   * Returns nothing if the transactions are not the block's, or the run needs what the read proof
   * hides.
   */
  static Optional<Reexecution> of(VerifiedHeader header, Trie before, DisputeWire.Evidence given) {
    return CheckedEvidence.attempt(
        () -> {
          Block block =
              Block.of(header, given.getTransactionsList().stream().map(Bytes::of).toList());
          header.checkTransactions(block.transactions());
          ProvedRun run = ProvedRun.run(before, block);
          return new Reexecution(block, run.executed(), run.executed().outputs(), run.readProof());
        });
  }
}
