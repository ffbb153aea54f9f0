package io.quorate.client;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Signature;

/**
 * Signs a client's writes with an Ed25519 key that may stay in a KMS or a hardware module. It is
 * called once for each envelope, and from several threads. The client checks every signature before
 * it sends anything.
 */
public interface Signer {
  /** Returns the 32 bytes of the public key. It is asked for once. */
  Bytes publicKey();

  /**
   * Returns the 64 bytes of a plain Ed25519 signature of the whole message, which can have 700,000
   * bytes. If this throws, the write fails with an {@link UnreachableException}, and nothing is
   * sent.
   */
  Bytes sign(Bytes message) throws GeneralSecurityException;

  /**
   * Returns a signer for a pair of any Java security provider, such as that of a PKCS #11 token.
   */
  static Signer of(KeyPair pair) {
    // The X.509 form of an Ed25519 key is this prefix, and then the key.
    Bytes prefix = Bytes.fromHex("302a300506032b6570032100");
    Bytes encoded = Bytes.of(pair.getPublic().getEncoded());
    if (!encoded.startsWith(prefix)) {
      throw new InputException(
          "Quorate signs with Ed25519, and this key is for %s.", pair.getPublic().getAlgorithm());
    }
    return new Signer() {
      @Override
      public Bytes publicKey() {
        return encoded.slice(prefix.size(), encoded.size());
      }

      @Override
      public Bytes sign(Bytes message) throws GeneralSecurityException {
        Signature signature = Signature.getInstance("Ed25519");
        signature.initSign(pair.getPrivate());
        signature.update(message.toArray());
        return Bytes.of(signature.sign());
      }
    };
  }
}
