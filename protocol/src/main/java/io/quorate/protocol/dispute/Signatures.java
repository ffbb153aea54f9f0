package io.quorate.protocol.dispute;

import com.google.protobuf.MessageLite;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.wire.DisputeWire;

/** Signs a message in its own domain, and opens one. */
final class Signatures {
  private Signatures() {}

  static DisputeWire.Signed sign(Format format, MessageLite body, MessageSigner key) {
    Bytes message = format.prefix().append(Bytes.of(body));
    return DisputeWire.Signed.newBuilder()
        .setSigner(key.publicKey().toByteString())
        .setMessage(message.toByteString())
        .setSignature(key.sign(message).toByteString())
        .build();
  }

  static <T> T open(
      Format format, com.google.protobuf.Parser<T> parser, DisputeWire.Signed signed) {
    Bytes message = Bytes.of(signed.getMessage());
    if (!PublicKey.of(signed.getSigner()).signed(message, Bytes.of(signed.getSignature()))) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The %s's signature is not valid.", format.what());
    }
    return Messages.parse(parser, Bytes.of(format.open(message)), format.what());
  }
}
