package io.quorate.protocol;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Writes the layouts that are fixed byte by byte: keys, records, proofs and pages. */
public final class ByteWriter {
  // A ByteBuffer would do, but every hash passes through here, and the JIT takes long over its
  // checks.
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] array = new byte[72];
  private int size;

  public ByteWriter u8(int value) {
    int at = claim(1);
    array[at] = (byte) value;
    return this;
  }

  public ByteWriter u16(int value) {
    return u8(value >> 8).u8(value);
  }

  public ByteWriter u32(int value) {
    return u16(value >> 16).u16(value);
  }

  public ByteWriter u64(long value) {
    int at = claim(Long.BYTES);
    LONGS.set(array, at, value);
    return this;
  }

  public ByteWriter varint(long value) {
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      u8((int) rest | 0x80);
    }
    return u8((int) rest);
  }

  public ByteWriter raw(Bytes bytes) {
    int at = claim(bytes.size());
    System.arraycopy(bytes.array, 0, array, at, bytes.size());
    return this;
  }

  /** Writes the length, then the bytes. */
  public ByteWriter sized(Bytes bytes) {
    return varint(bytes.size()).raw(bytes);
  }

  public ByteWriter hash(Hash hash) {
    int at = claim(Hash.SIZE);
    hash.writeTo(array, at);
    return this;
  }

  public void clear() {
    size = 0;
  }

  public int size() {
    return size;
  }

  public byte[] toArray() {
    return Arrays.copyOf(array, size);
  }

  public Bytes toBytes() {
    return new Bytes(toArray());
  }

  /** Returns the digest of what was written. */
  public Hash digest() {
    return Hash.of(array, size);
  }

  /** Makes room for so many more bytes, and returns where they begin. */
  private int claim(int bytes) {
    if (array.length - size < bytes) {
      array = Arrays.copyOf(array, 2 * size + bytes);
    }
    size += bytes;
    return size - bytes;
  }
}
