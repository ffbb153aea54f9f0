package io.quorate.machine;

import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.QueryWire;

/**
 * A block's run, with the part of the state before it on which anyone can repeat that run.
 *
 * @param witness all that the run read, and the validators' leaves
 */
public record Witnessed(Executed executed, QueryWire.Proof witness) {
  public static Witnessed run(Trie before, Block block) {
    Recorder recorder = new Recorder();
    Trie observed = before.observedBy(recorder);
    Roster.of(observed);
    return new Witnessed(Machine.execute(observed, block), recorder.proofOf(before));
  }
}
