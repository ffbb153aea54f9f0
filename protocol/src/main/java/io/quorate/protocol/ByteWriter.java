package io.quorate.protocol;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Writes the layouts that are fixed byte by byte: keys, records, proofs and pages. */
public final class ByteWriter {
  private ByteBuffer buffer = ByteBuffer.allocate(96);

  public ByteWriter u8(int value) {
    room(1).put((byte) value);
    return this;
  }

  public ByteWriter u16(int value) {
    room(2).putShort((short) value);
    return this;
  }

  public ByteWriter u32(int value) {
    room(4).putInt(value);
    return this;
  }

  public ByteWriter u64(long value) {
    room(8).putLong(value);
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
    room(bytes.size()).put(bytes.array);
    return this;
  }

  /** Writes the length, then the bytes. */
  public ByteWriter sized(Bytes bytes) {
    return varint(bytes.size()).raw(bytes);
  }

  public ByteWriter hash(Hash hash) {
    hash.writeTo(room(Hash.SIZE));
    return this;
  }

  public void clear() {
    buffer.clear();
  }

  public int size() {
    return buffer.position();
  }

  public byte[] toArray() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  public Bytes toBytes() {
    return new Bytes(toArray());
  }

  /** Returns the digest of what was written. */
  public Hash digest() {
    return Hash.of(buffer.array(), buffer.position());
  }

  private ByteBuffer room(int size) {
    if (buffer.remaining() < size) {
      buffer = ByteBuffer.allocate(2 * buffer.position() + size).put(buffer.flip());
    }
    return buffer;
  }
}
