package io.quorate.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.UnsafeByteOperations;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An immutable string of bytes, ordered as unsigned bytes. */
public final class Bytes implements Comparable<Bytes> {
  public static final Bytes EMPTY = new Bytes(new byte[0]);

  final byte[] array;

  Bytes(byte[] owned) {
    this.array = owned;
  }

  public static Bytes of(byte[] bytes) {
    return new Bytes(bytes.clone());
  }

  public static Bytes of(ByteString bytes) {
    return new Bytes(bytes.toByteArray());
  }

  public static Bytes of(MessageLite message) {
    return new Bytes(message.toByteArray());
  }

  public static Bytes utf8(String text) {
    return new Bytes(text.getBytes(UTF_8));
  }

  /** Throws {@link IllegalArgumentException} unless the text is pairs of hex digits. */
  public static Bytes fromHex(String hex) {
    return new Bytes(HexFormat.of().parseHex(hex));
  }

  public int size() {
    return array.length;
  }

  public boolean isEmpty() {
    return array.length == 0;
  }

  /** Returns the byte at the index, from 0 to 255. */
  public int at(int index) {
    return array[index] & 0xff;
  }

  public Bytes slice(int from, int to) {
    Objects.checkFromToIndex(from, to, array.length);
    return new Bytes(Arrays.copyOfRange(array, from, to));
  }

  public Bytes append(Bytes more) {
    byte[] joined = Arrays.copyOf(array, array.length + more.array.length);
    System.arraycopy(more.array, 0, joined, array.length, more.array.length);
    return new Bytes(joined);
  }

  public Bytes append(int lastByte) {
    byte[] longer = Arrays.copyOf(array, array.length + 1);
    longer[array.length] = (byte) lastByte;
    return new Bytes(longer);
  }

  public boolean startsWith(Bytes prefix) {
    int size = prefix.size();
    return size <= size() && Arrays.equals(array, 0, size, prefix.array, 0, size);
  }

  /** Returns the first index at which the two differ or one ends, or -1 if they are equal. */
  public int mismatch(Bytes other) {
    return Arrays.mismatch(array, other.array);
  }

  public byte[] toArray() {
    return array.clone();
  }

  public ByteString toByteString() {
    return UnsafeByteOperations.unsafeWrap(array);
  }

  public boolean isUtf8() {
    return toByteString().isValidUtf8();
  }

  /** Decodes as UTF-8, replacing what is not. */
  public String text() {
    return new String(array, UTF_8);
  }

  public String hex() {
    return HexFormat.of().formatHex(array);
  }

  public String base64() {
    return Base64.getEncoder().encodeToString(array);
  }

  @Override
  public int compareTo(Bytes other) {
    return Arrays.compareUnsigned(array, other.array);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes bytes && Arrays.equals(array, bytes.array);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(array);
  }

  @Override
  public String toString() {
    return Printable.of(this);
  }
}
