package io.quorate.protocol;

import java.nio.ByteBuffer;

/** Reads what {@link ByteWriter} wrote, and refuses every other spelling of it as malformed. */
public final class ByteReader {
  private final ByteBuffer buffer;
  private final String what;

  /** Reads the bytes, which messages call {@code what}. */
  public ByteReader(Bytes bytes, String what) {
    this.buffer = ByteBuffer.wrap(bytes.array);
    this.what = what;
  }

  public int u8() {
    return need(1).get() & 0xff;
  }

  public long u64() {
    return need(8).getLong();
  }

  /** Reads a number below 2^63 in its shortest form. */
  public long varint() {
    long value = 0;
    for (int shift = 0; shift < 63; shift += 7) {
      int next = u8();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        if (next == 0 && shift > 0) {
          throw malformed("a number is not in its shortest form");
        }
        return value;
      }
    }
    throw malformed("a number is too large");
  }

  public int varint(int max) {
    long value = varint();
    if (value > max) {
      throw malformed("it has " + value + " where " + max + " is the most");
    }
    return (int) value;
  }

  public Bytes raw(int size) {
    ByteBuffer source = need(size);
    byte[] bytes = new byte[size];
    source.get(bytes);
    return new Bytes(bytes);
  }

  public void skip(int size) {
    need(size).position(buffer.position() + size);
  }

  public Bytes sized() {
    return raw(varint(Integer.MAX_VALUE));
  }

  public Hash hash() {
    skip(Hash.SIZE);
    return new Hash(buffer.array(), buffer.position() - Hash.SIZE);
  }

  public boolean hasMore() {
    return buffer.hasRemaining();
  }

  public void end() {
    if (hasMore()) {
      throw malformed("bytes are left over");
    }
  }

  public VerificationException malformed(String why) {
    return new VerificationException(Rule.WELL_FORMED, "The %s is malformed: %s.", what, why);
  }

  private ByteBuffer need(int size) {
    if (buffer.remaining() < size) {
      throw malformed("it ends early");
    }
    return buffer;
  }
}
