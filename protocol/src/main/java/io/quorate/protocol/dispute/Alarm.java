package io.quorate.protocol.dispute;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.wire.DisputeWire;
import java.util.List;

/** A node's signed status: it cannot go on after a block. That is its word, and proves nothing. */
public final class Alarm {
  private static final Format FORMAT = new Format("QAL", 1, "alarm");

  private final DisputeWire.Signed signed;
  private final BlockRef block;
  private final boolean disagreement;
  private final List<PublicKey> silent;

  private Alarm(DisputeWire.Signed signed, DisputeWire.Alarm body) {
    this.signed = signed;
    this.block =
        new BlockRef(body.getChainId(), body.getHeight(), Hash.from(Bytes.of(body.getBlockHash())));
    this.disagreement = body.getDisagreement();
    this.silent = body.getSilentList().stream().map(PublicKey::of).toList();
  }

  public static Alarm sign(
      BlockRef block, boolean disagreement, List<PublicKey> silent, SigningKey key) {
    var body =
        DisputeWire.Alarm.newBuilder()
            .setChainId(block.chainId())
            .setHeight(block.height())
            .setBlockHash(block.hash().toByteString())
            .setDisagreement(disagreement)
            .addAllSilent(silent.stream().map(PublicKey::toByteString).toList())
            .build();
    return new Alarm(Signatures.sign(FORMAT, body, key), body);
  }

  public static Alarm verify(DisputeWire.Signed signed) {
    return new Alarm(signed, Signatures.open(FORMAT, DisputeWire.Alarm.parser(), signed));
  }

  public DisputeWire.Signed signed() {
    return signed;
  }

  public PublicKey signer() {
    return PublicKey.of(signed.getSigner());
  }

  public BlockRef block() {
    return block;
  }

  /** Whether a signed header contradicts the node. If not, no header came. */
  public boolean isDisagreement() {
    return disagreement;
  }

  /** Returns the validators that did not answer the node. */
  public List<PublicKey> silent() {
    return silent;
  }
}
