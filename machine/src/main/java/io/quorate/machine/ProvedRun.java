package io.quorate.machine;

import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.QueryWire;

/**
 * A block's run, with the part of the state before it on which anyone can repeat that run.
 *
 * @param readProof all that the run read, and the validators' leaves
 */
public record ProvedRun(Executed executed, QueryWire.Proof readProof) {
  public static ProvedRun run(Trie before, Block block) {
    Recorder recorder = new Recorder();
    Trie observed = before.observedBy(recorder);
    Roster.of(observed);
    return new ProvedRun(Machine.execute(observed, block), recorder.proofOf(before));
  }
}
