package io.quorate.proxy.chain;

import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.rpc.EngineRpc;
import java.util.OptionalLong;

/** Fetches the parts that all evidence has. */
public final class EvidenceParts {
  private EvidenceParts() {}

  /** Begins the evidence about a block with its header, and the handovers that lead to that. */
  public static DisputeWire.Evidence.Builder about(
      LightClient light, EngineRpc node, VerifiedHeader block) {
    return DisputeWire.Evidence.newBuilder()
        .addAllHandovers(light.handoversBefore(node, block.height()))
        .setBlock(block.encode());
  }

  /** Returns a read proof that shows the validators' names under a header, and no more. */
  public static QueryWire.Proof roster(EngineRpc node, VerifiedHeader header) {
    Ranges validators = Ranges.of(Range.under(SystemKeys.VALIDATORS));
    QueryWire.Proof proof = node.prove(OptionalLong.of(header.stateHeight()), validators, false);
    ProvedPage.verify(header.appHash(), validators, proof);
    return proof;
  }
}
