package io.quorate.proxy.tree;

import io.quorate.client.Signer;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.PublicKey;
import java.security.GeneralSecurityException;

/** A user's signer. A node would drop a bad signature in silence, so each is checked here. */
record CheckedSigner(Signer signer, PublicKey publicKey) implements MessageSigner {
  CheckedSigner(Signer signer) {
    this(signer, new PublicKey(signer.publicKey()));
  }

  @Override
  public Bytes sign(Bytes message) {
    Bytes signature;
    try {
      signature = signer.sign(message);
    } catch (GeneralSecurityException | RuntimeException e) {
      UnreachableException failure =
          new UnreachableException("The signer failed, so nothing was sent: " + e);
      failure.initCause(e);
      throw failure;
    }
    if (!publicKey.signed(message, signature)) {
      throw new InputException(
          "The signer's signature is not valid for its public key %s, so nothing was sent. It must"
              + " sign the whole message with plain Ed25519, and not a hash of it.",
          publicKey);
    }
    return signature;
  }
}
