package io.quorate.machine.wasm;

import static run.endive.wasm.types.OpCode.F32_ADD;
import static run.endive.wasm.types.OpCode.F32_CONVERT_I64_S;
import static run.endive.wasm.types.OpCode.F32_CONVERT_I64_U;
import static run.endive.wasm.types.OpCode.F32_COPYSIGN;
import static run.endive.wasm.types.OpCode.F32_DEMOTE_F64;
import static run.endive.wasm.types.OpCode.F32_EQ;
import static run.endive.wasm.types.OpCode.F32_STORE;
import static run.endive.wasm.types.OpCode.F64_ADD;
import static run.endive.wasm.types.OpCode.F64_CONVERT_I64_S;
import static run.endive.wasm.types.OpCode.F64_CONVERT_I64_U;
import static run.endive.wasm.types.OpCode.F64_COPYSIGN;
import static run.endive.wasm.types.OpCode.F64_EQ;
import static run.endive.wasm.types.OpCode.F64_PROMOTE_F32;
import static run.endive.wasm.types.OpCode.F64_STORE;
import static run.endive.wasm.types.OpCode.I32_REINTERPRET_F32;
import static run.endive.wasm.types.OpCode.I32_WRAP_I64;
import static run.endive.wasm.types.OpCode.I64_AND;
import static run.endive.wasm.types.OpCode.I64_OR;
import static run.endive.wasm.types.OpCode.I64_REINTERPRET_F64;
import static run.endive.wasm.types.OpCode.I64_SHR_U;
import static run.endive.wasm.types.OpCode.LOCAL_GET;
import static run.endive.wasm.types.OpCode.LOCAL_SET;
import static run.endive.wasm.types.OpCode.LOCAL_TEE;
import static run.endive.wasm.types.OpCode.SELECT;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import run.endive.wasm.types.OpCode;

/**
 * Rewrites the float instructions whose results could differ between runs, or that Endive gets
 * wrong. A NaN's bits depend on the JIT, so wherever code can see them it is shown one pattern
 * instead.
 */
record Floats(Gauge gauge) {
  private static final int NAN_32 = 0x7fc00000;
  private static final long NAN_64 = 0x7ff8000000000000L;

  /**
   * Writes the instruction but for its immediates, and returns the ticks that it costs beyond its
   * price.
   */
  int write(OpCode op, Emitter out) {
    switch (op) {
      case F32_STORE, I32_REINTERPRET_F32 -> canonical(Signature.F32, out).op(op);
      case F64_STORE, I64_REINTERPRET_F64, F64_COPYSIGN -> canonical(Signature.F64, out).op(op);
      // Endive takes one positive f32 for a negative one.
      case F32_COPYSIGN -> {
        int sign = gauge.scratch(Signature.F32);
        out.op(LOCAL_SET, sign).op(F64_PROMOTE_F32).op(LOCAL_GET, sign).op(F64_PROMOTE_F32);
        canonical(Signature.F64, out).op(F64_COPYSIGN).op(F32_DEMOTE_F64);
        return 2 * Prices.NAN_CHECK;
      }
      // Endive rounds these wrongly from 2^63 on.
      case F32_CONVERT_I64_U -> {
        return unsigned(Signature.F32, F32_CONVERT_I64_S, F32_ADD, out);
      }
      case F64_CONVERT_I64_U -> {
        return unsigned(Signature.F64, F64_CONVERT_I64_S, F64_ADD, out);
      }
      default -> {
        out.op(op);
        return 0;
      }
    }
    return Prices.NAN_CHECK;
  }

  @CanIgnoreReturnValue
  private Emitter canonical(int type, Emitter out) {
    int value = gauge.scratch(type);
    out.op(LOCAL_TEE, value);
    return (type == Signature.F32 ? out.f32(NAN_32) : out.f64(NAN_64))
        .op(LOCAL_GET, value)
        .op(LOCAL_GET, value)
        .op(type == Signature.F32 ? F32_EQ : F64_EQ)
        .op(SELECT);
  }

  /** Converts half of a large number, with its last bit kept for the rounding, and doubles that. */
  private int unsigned(int type, OpCode signed, OpCode add, Emitter out) {
    int whole = gauge.scratch(Signature.I64);
    int half = gauge.scratch(type);
    out.op(LOCAL_TEE, whole)
        .i64(1)
        .op(I64_SHR_U)
        .op(LOCAL_GET, whole)
        .i64(1)
        .op(I64_AND)
        .op(I64_OR)
        .op(signed)
        .op(LOCAL_TEE, half)
        .op(LOCAL_GET, half)
        .op(add)
        .op(LOCAL_GET, whole)
        .op(signed)
        .op(LOCAL_GET, whole)
        .i64(63)
        .op(I64_SHR_U)
        .op(I32_WRAP_I64)
        .op(SELECT);
    return 4 * Prices.NAN_CHECK;
  }
}
