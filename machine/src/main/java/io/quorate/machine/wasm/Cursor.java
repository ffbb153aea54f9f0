package io.quorate.machine.wasm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.ToLongFunction;
import run.endive.wasm.Encoding;
import run.endive.wasm.MalformedException;

/** Reads the binary format. Whatever is wrong with the bytes is a {@link Refusal}. */
final class Cursor {
  private final ByteBuffer in;

  Cursor(Bytes bytes) {
    this.in = bytes.toByteString().asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
  }

  boolean hasMore() {
    return in.hasRemaining();
  }

  void end() {
    if (hasMore()) {
      throw Refusal.malformed("a part is longer than its content");
    }
  }

  int u8() {
    return need(1).get() & 0xff;
  }

  long u32() {
    return number(Encoding::readVarUInt32);
  }

  long s32() {
    return number(Encoding::readVarSInt32);
  }

  long s64() {
    return number(Encoding::readVarSInt64);
  }

  int index(int size, String what) {
    long index = u32();
    if (index >= size) {
      throw Refusal.malformed("it names " + what + " that it does not have");
    }
    return (int) index;
  }

  int count(String what, int limit) {
    return Refusal.within(u32(), what, limit);
  }

  Bytes raw(long size) {
    ByteBuffer source = need(size);
    byte[] bytes = new byte[(int) size];
    source.get(bytes);
    return Bytes.of(bytes);
  }

  Bytes sized() {
    return raw(u32());
  }

  /** Copies a constant as an instruction, and returns its bits. */
  @CanIgnoreReturnValue
  long copyConstant(int type, Emitter out) {
    long bits =
        type == Signature.I32
            ? s32()
            : type == Signature.I64
                ? s64()
                : type == Signature.F32 ? need(4).getInt() : need(8).getLong();
    switch (type) {
      case Signature.I32 -> out.i32((int) bits);
      case Signature.I64 -> out.i64(bits);
      case Signature.F32 -> out.f32((int) bits);
      default -> out.f64(bits);
    }
    return bits;
  }

  int valueType() {
    return valueType(u8());
  }

  static int valueType(int type) {
    if (type < Signature.F64 || type > Signature.I32) {
      throw Refusal.feature(type == 0x7b ? "SIMD" : "reference types");
    }
    return type;
  }

  private long number(ToLongFunction<ByteBuffer> reader) {
    need(1);
    try {
      return reader.applyAsLong(in);
    } catch (MalformedException e) {
      throw Refusal.malformed("a number is too long, or cut short");
    }
  }

  private ByteBuffer need(long size) {
    if (in.remaining() < size) {
      throw Refusal.malformed("it ends early");
    }
    return in;
  }
}
