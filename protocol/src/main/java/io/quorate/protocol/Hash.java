package io.quorate.protocol;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A SHA-256 digest. */
public final class Hash {
  public static final int SIZE = 32;

  private static final ThreadLocal<MessageDigest> SHA_256 =
      ThreadLocal.withInitial(Hash::newDigest);

  // Four words take half the memory of an array, and a node keeps millions of hashes.
  private final long a;
  private final long b;
  private final long c;
  private final long d;

  Hash(ByteBuffer from) {
    a = from.getLong();
    b = from.getLong();
    c = from.getLong();
    d = from.getLong();
  }

  /** Returns the digest of the data. */
  public static Hash of(Bytes data) {
    return of(data.array, data.size());
  }

  static Hash of(byte[] data, int size) {
    MessageDigest digest = SHA_256.get();
    digest.update(data, 0, size);
    return new Hash(ByteBuffer.wrap(digest.digest()));
  }

  /** Takes 32 bytes to be a digest. */
  public static Hash from(Bytes digest) {
    if (digest.size() != SIZE) {
      throw new InputException("A hash has 32 bytes, not %d.", digest.size());
    }
    return new Hash(ByteBuffer.wrap(digest.array));
  }

  public static Hash parse(String hex) {
    if (hex.length() != 2 * SIZE || !hex.chars().allMatch(HexFormat::isHexDigit)) {
      throw new InputException("A hash is 64 hex digits, not '%s'.", Printable.brief(hex));
    }
    return from(Bytes.fromHex(hex));
  }

  /** Returns a digest for data that comes as a stream. */
  public static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256.", e);
    }
  }

  ByteBuffer writeTo(ByteBuffer buffer) {
    return buffer.putLong(a).putLong(b).putLong(c).putLong(d);
  }

  public Bytes bytes() {
    return new Bytes(writeTo(ByteBuffer.allocate(SIZE)).array());
  }

  public ByteString toByteString() {
    return bytes().toByteString();
  }

  /** Whether a field of a message holds this digest. */
  public boolean matches(ByteString field) {
    return toByteString().equals(field);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Hash h && a == h.a && b == h.b && c == h.c && d == h.d;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(a);
  }

  @Override
  public String toString() {
    return bytes().hex();
  }
}
