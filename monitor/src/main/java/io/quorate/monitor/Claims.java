package io.quorate.monitor;

import io.quorate.machine.Executed;
import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.store.Store;
import java.util.Optional;

/** Signs what this node computed. */
public record Claims(Store store, SigningKey key) {
  /** Returns what must be committed beside a block's state for a claim on it. */
  public static Bytes note(Hash block, Executed executed) {
    return new ByteWriter().hash(block).hash(executed.resultsHash()).toBytes();
  }

  /** Returns the claim on a block that the node has run and still keeps. */
  public Optional<Claim> at(long height) {
    return store
        .at(height)
        .flatMap(
            version ->
                store
                    .note(height)
                    .map(
                        note -> {
                          ByteReader in = new ByteReader(note, "block's note");
                          var block =
                              new BlockRef(
                                  SystemRecords.chainOf(version.state()).getChainId(),
                                  height,
                                  in.hash());
                          return Claim.sign(block, Outputs.of(version.state(), in.hash()), key);
                        }));
  }
}
