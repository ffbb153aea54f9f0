package io.quorate.protocol.dispute;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.DisputeWire;

/**
 * A client's signed word that a node took an envelope and did not pass it on. A node's yes is
 * unsigned, so this proves nothing.
 *
 * @param alteredAt the block that holds an altered copy, or 0
 */
public record Suspicion(
    PublicKey reporter, String chainId, String node, TxId envelope, long alteredAt) {
  private static final Format FORMAT = new Format("QSU", 1, "suspicion");
  public static final int MOST_BYTES = 1_000;

  public Bytes sign(MessageSigner key) {
    return Bytes.of(
        Signatures.sign(
            FORMAT,
            DisputeWire.Suspicion.newBuilder()
                .setChainId(chainId)
                .setNode(node)
                .setEnvelopeId(envelope.bytes().toByteString())
                .setAlteredAt(alteredAt)
                .build(),
            key));
  }

  public static Suspicion verify(Bytes bytes) {
    var signed = Messages.parse(DisputeWire.Signed.parser(), bytes, FORMAT.what());
    var body = Signatures.open(FORMAT, DisputeWire.Suspicion.parser(), signed);
    return new Suspicion(
        PublicKey.of(signed.getSigner()),
        body.getChainId(),
        body.getNode(),
        TxId.decode(Bytes.of(body.getEnvelopeId())),
        body.getAlteredAt());
  }
}
