package io.quorate.protocol.dispute;

import com.google.protobuf.ByteString;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.wire.DisputeWire;

/** A node's signed word for a block's outputs. The signature of every instance has been checked. */
public final class Claim {
  private static final Format FORMAT = new Format("QCL", 1, "claim");

  private final DisputeWire.Signed signed;
  private final BlockRef block;
  private final Outputs outputs;

  private Claim(DisputeWire.Signed signed, BlockRef block, Outputs outputs) {
    this.signed = signed;
    this.block = block;
    this.outputs = outputs;
  }

  public static Claim sign(BlockRef block, Outputs outputs, SigningKey key) {
    var body =
        DisputeWire.Claim.newBuilder()
            .setChainId(block.chainId())
            .setHeight(block.height())
            .setBlockHash(block.hash().toByteString())
            .setAppHash(outputs.appHash().toByteString())
            .setResultsHash(outputs.results().toByteString())
            .setNextValidatorsHash(outputs.nextValidators().toByteString());
    return new Claim(Signatures.sign(FORMAT, body.build(), key), block, outputs);
  }

  public static Claim verify(DisputeWire.Signed signed) {
    var body = Signatures.open(FORMAT, DisputeWire.Claim.parser(), signed);
    return new Claim(
        signed,
        new BlockRef(body.getChainId(), body.getHeight(), hash(body.getBlockHash())),
        new Outputs(
            hash(body.getAppHash()),
            hash(body.getResultsHash()),
            hash(body.getNextValidatorsHash())));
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

  public Outputs outputs() {
    return outputs;
  }

  private static Hash hash(ByteString field) {
    return Hash.from(Bytes.of(field));
  }
}
