package io.quorate.protocol.dispute;

import com.google.protobuf.ByteString;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Trie;

/** What a block gives, and the next header signs. */
public record Outputs(Hash appHash, Hash results, Hash nextValidators) {
  /** Returns the outputs of a block that left this state. */
  public static Outputs of(Trie state, Hash results) {
    return new Outputs(state.hash(), results, Roster.of(state).set().hash());
  }

  /**
   * Returns what a header says of the block before it. A field that is no hash cannot be right, and
   * stands as its digest.
   */
  public static Outputs signedIn(VerifiedHeader next) {
    return new Outputs(
        hash(next.header().getAppHash()),
        hash(next.header().getLastResultsHash()),
        hash(next.header().getNextValidatorsHash()));
  }

  private static Hash hash(ByteString field) {
    Bytes bytes = Bytes.of(field);
    return bytes.size() == Hash.SIZE
        ? Hash.from(bytes)
        : Hash.of(Bytes.utf8("not a hash: ").append(bytes));
  }
}
