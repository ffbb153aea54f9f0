package io.quorate.protocol;

import com.google.protobuf.ByteString;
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

  Hash(byte[] from, int at) {
    a = (long) ByteWriter.LONGS.get(from, at);
    b = (long) ByteWriter.LONGS.get(from, at + 8);
    c = (long) ByteWriter.LONGS.get(from, at + 16);
    d = (long) ByteWriter.LONGS.get(from, at + 24);
  }

  /** Returns the digest of the data. */
  public static Hash of(Bytes data) {
    return of(data.array, data.size());
  }

  static Hash of(byte[] data, int size) {
    MessageDigest digest = SHA_256.get();
    digest.update(data, 0, size);
    return new Hash(digest.digest(), 0);
  }

  /** Takes 32 bytes to be a digest. */
  public static Hash from(Bytes digest) {
    if (digest.size() != SIZE) {
      throw new InputException("A hash has 32 bytes, not %d.", digest.size());
    }
    return new Hash(digest.array, 0);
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

  void writeTo(byte[] to, int at) {
    ByteWriter.LONGS.set(to, at, a);
    ByteWriter.LONGS.set(to, at + 8, b);
    ByteWriter.LONGS.set(to, at + 16, c);
    ByteWriter.LONGS.set(to, at + 24, d);
  }

  public Bytes bytes() {
    byte[] bytes = new byte[SIZE];
    writeTo(bytes, 0);
    return new Bytes(bytes);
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
