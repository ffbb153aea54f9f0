package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.state.Attachments;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Observer;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;

/**
 * Ends a job whose reads would not fit a read proof, which is the proof on which the Judge runs it
 * again.
 *
 * <p>It keeps no set of what was read, and counts an upper bound instead. A walk that opens F forks
 * and L leaves passes at most F + 1 - L subtrees, each of which is a hash in the proof.
 */
final class ReadProofLimit implements Observer {
  private static final int HIDDEN_BYTES = 1 + Hash.SIZE;
  private static final int FORK_BYTES = 3;
  private static final int FRAMING_BYTES = 12;

  private long bytes;
  private int forks;

  @Override
  public void seeking(Bytes key) {
    add(HIDDEN_BYTES);
  }

  @Override
  public void seeking(Range range) {
    add(HIDDEN_BYTES);
  }

  @Override
  public void opened(Node node) {
    forks += node instanceof Leaf ? 0 : 1;
    add(
        node instanceof Leaf leaf
            ? (long) FRAMING_BYTES / 2 + leaf.key().size() + leaf.record().size() - HIDDEN_BYTES
            : FORK_BYTES + HIDDEN_BYTES);
  }

  /**
   * Whoever loads an attachment checks it, but too late if it has ended the job by its size. A
   * forged one would then decide the outcome.
   */
  @Override
  public void loaded(Leaf leaf, Bytes attachment) {
    if (bytes + FRAMING_BYTES + leaf.key().size() + attachment.size()
        > Limits.JOB_READ_PROOF_BYTES) {
      var unused = Attachments.checked(leaf, () -> attachment);
    }
    add((long) FRAMING_BYTES + leaf.key().size() + attachment.size());
  }

  private void add(long more) {
    bytes += more;
    if (bytes > Limits.JOB_READ_PROOF_BYTES || forks > Limits.PROOF_FORKS) {
      throw new CommandFailure(Code.JOB_READS_TOO_MUCH, "", Limits.JOB_READ_PROOF_BYTES);
    }
  }
}
