package io.quorate.machine.wasm;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import java.util.List;
import run.endive.wasm.types.OpCode;

/** Writes the binary format. */
@SuppressWarnings("CanIgnoreReturnValueSuggester")
public final class Emitter {
  static final Bytes MAGIC = Bytes.fromHex("0061736d01000000");
  static final int NO_RESULT = 0x40;

  private final ByteWriter out = new ByteWriter();

  public static Emitter module() {
    return new Emitter().raw(MAGIC);
  }

  /** Writes an instruction whose immediates are all unsigned. */
  public Emitter op(OpCode op, long... immediates) {
    if (op.opcode() > 0xff) {
      out.u8(op.opcode() >> 8).varint(op.opcode() & 0xff);
    } else {
      out.u8(op.opcode());
    }
    return unsigned(immediates);
  }

  public Emitter i32(int value) {
    return op(OpCode.I32_CONST).signed(value);
  }

  public Emitter i64(long value) {
    return op(OpCode.I64_CONST).signed(value);
  }

  public Emitter f32(int bits) {
    op(OpCode.F32_CONST).out.u32(Integer.reverseBytes(bits));
    return this;
  }

  public Emitter f64(long bits) {
    op(OpCode.F64_CONST).out.u64(Long.reverseBytes(bits));
    return this;
  }

  public Emitter unsigned(long... values) {
    for (long value : values) {
      out.varint(value);
    }
    return this;
  }

  public Emitter raw(Bytes bytes) {
    out.raw(bytes);
    return this;
  }

  public Emitter sized(Bytes bytes) {
    out.sized(bytes);
    return this;
  }

  public Emitter section(int id, List<Bytes> entries) {
    Emitter content = new Emitter().unsigned(entries.size());
    entries.forEach(content::raw);
    return unsigned(id).sized(content.bytes());
  }

  int size() {
    return out.size();
  }

  public Bytes bytes() {
    return out.toBytes();
  }

  private Emitter signed(long value) {
    long rest = value;
    for (; rest < -0x40 || rest >= 0x40; rest >>= 7) {
      out.u8((int) rest | 0x80);
    }
    out.u8((int) rest & 0x7f);
    return this;
  }
}
