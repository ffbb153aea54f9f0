package io.quorate.machine.wasm;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import java.util.List;
import java.util.stream.IntStream;
import run.endive.wasm.types.FunctionType;
import run.endive.wasm.types.ValType;

/** A function's type, with a byte for each value's. */
public record Signature(Bytes parameters, Bytes results) {
  public static final int I32 = 0x7f;
  public static final int I64 = 0x7e;
  public static final int F32 = 0x7d;
  public static final int F64 = 0x7c;
  static final Signature PLAIN = new Signature(Bytes.EMPTY, Bytes.EMPTY);

  private static final int FORM = 0x60;
  private static final int MOST_PARAMETERS = 100;

  /** Takes so many i32, and returns the given types. */
  static Signature of(int integers, int... results) {
    return new Signature(
        Bytes.fromHex("7f".repeat(integers)),
        results.length == 0 ? Bytes.EMPTY : Bytes.EMPTY.append(results[0]));
  }

  static Signature read(Cursor in) {
    if (in.u8() != FORM) {
      throw Refusal.feature("garbage-collected types");
    }
    Signature type = new Signature(types(in), types(in));
    if (type.results.size() > 1) {
      throw Refusal.feature("multi-value results");
    }
    return type;
  }

  /** Returns the type of a function that also takes the {@link Gauge}. */
  Signature gauged() {
    return new Signature(parameters.append(I64), results);
  }

  public Bytes encode() {
    return new Emitter().unsigned(FORM).sized(parameters).sized(results).bytes();
  }

  public FunctionType toEndive() {
    return FunctionType.of(toEndive(parameters), toEndive(results));
  }

  private static List<ValType> toEndive(Bytes types) {
    return IntStream.range(0, types.size())
        .mapToObj(
            i -> List.of(ValType.I32, ValType.I64, ValType.F32, ValType.F64).get(I32 - types.at(i)))
        .toList();
  }

  private static Bytes types(Cursor in) {
    ByteWriter types = new ByteWriter();
    for (int left = in.count("parameters in a function", MOST_PARAMETERS); left > 0; left--) {
      types.u8(in.valueType());
    }
    return types.toBytes();
  }
}
