package io.quorate.protocol;

import java.security.SecureRandom;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** An Ed25519 private key. Its {@code toString} shows the public half only. */
public final class SigningKey implements MessageSigner {
  private final Bytes seed;
  private final PublicKey publicKey;

  public SigningKey(Bytes seed) {
    if (seed.size() != Ed25519.SECRET_KEY_SIZE) {
      throw new InputException("A private key has 32 bytes, not %d.", seed.size());
    }
    byte[] point = new byte[PublicKey.SIZE];
    Ed25519.generatePublicKey(seed.array, 0, point, 0);
    this.seed = seed;
    this.publicKey = new PublicKey(new Bytes(point));
  }

  public static SigningKey generate(SecureRandom random) {
    byte[] seed = new byte[Ed25519.SECRET_KEY_SIZE];
    random.nextBytes(seed);
    return new SigningKey(new Bytes(seed));
  }

  @Override
  public PublicKey publicKey() {
    return publicKey;
  }

  public Bytes seed() {
    return seed;
  }

  @Override
  public Bytes sign(Bytes message) {
    byte[] signature = new byte[PublicKey.SIGNATURE_SIZE];
    Ed25519.sign(
        seed.array, 0, publicKey.bytes().array, 0, message.array, 0, message.size(), signature, 0);
    return new Bytes(signature);
  }

  @Override
  public String toString() {
    return "the private key of " + publicKey;
  }
}
