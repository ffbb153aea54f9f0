package io.quorate.protocol;

import com.google.protobuf.ByteString;
import java.util.HexFormat;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** An Ed25519 public key, written as 64 hex digits. */
public record PublicKey(Bytes bytes) {
  public static final int SIZE = 32;
  public static final int SIGNATURE_SIZE = 64;
  private static final SignatureCache CACHE = new SignatureCache();

  public PublicKey {
    if (bytes.size() != SIZE) {
      throw new InputException("A public key has 32 bytes, not %d.", bytes.size());
    }
  }

  public static PublicKey of(ByteString bytes) {
    return new PublicKey(Bytes.of(bytes));
  }

  public static PublicKey parse(String hex) {
    if (hex.length() != 2 * SIZE || !hex.chars().allMatch(HexFormat::isHexDigit)) {
      throw new InputException(
          "A public key is 64 hex digits, as 'quorate keys list' prints them, not '%s'.",
          Printable.brief(hex));
    }
    return new PublicKey(Bytes.fromHex(hex));
  }

  /** Which signatures are valid is part of consensus: SignatureVectorsTest pins the edge cases. */
  public boolean signed(Bytes message, Bytes signature) {
    return signature.size() == SIGNATURE_SIZE
        && CACHE.isValid(
            this,
            message,
            signature,
            () ->
                Ed25519.verify(
                    signature.array, 0, bytes.array, 0, message.array, 0, message.size()));
  }

  /** Returns the engine's short name for the key. */
  public Bytes address() {
    return Hash.of(bytes).bytes().slice(0, 20);
  }

  public ByteString toByteString() {
    return bytes.toByteString();
  }

  @Override
  public String toString() {
    return bytes.hex();
  }
}
