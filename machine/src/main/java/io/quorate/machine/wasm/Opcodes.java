package io.quorate.machine.wasm;

import run.endive.wasm.types.OpCode;

/** The instructions that functions may use, and what the plain ones do to the stack. */
final class Opcodes {
  private Opcodes() {}

  static OpCode read(Cursor in) {
    int first = in.u8();
    int code = first == 0xfc ? (first << 8) + (int) Math.min(in.u32(), 0xff) : first;
    if (code <= 0x05
        || within(code, 0x0b, 0x11)
        || within(code, 0x1a, 0x1c)
        || within(code, 0x20, 0x24)
        || within(code, 0x28, 0xc4)
        || within(code, 0xfc00, 0xfc07)
        || within(code, 0xfc0a, 0xfc0b)) {
      return OpCode.byOpCode(code);
    }
    throw switch (code) {
      case 0xfd -> Refusal.feature("SIMD");
      case 0xfe -> Refusal.feature("threads");
      case 0xfb -> Refusal.feature("garbage-collected types");
      case 0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f -> Refusal.feature("exceptions");
      case 0x12, 0x13, 0x15 -> Refusal.feature("tail calls");
      case 0xfc08, 0xfc09 -> Refusal.feature("passive segments");
      default ->
          code == 0x14
                  || within(code, 0x25, 0x26)
                  || within(code, 0xd0, 0xd6)
                  || within(code, 0xfc0c, 0xfc11)
              ? Refusal.feature("reference types")
              : Refusal.malformed("an instruction is unknown");
    };
  }

  static int takes(OpCode op) {
    int code = op.opcode();
    return switch (op) {
      case LOCAL_GET, GLOBAL_GET, MEMORY_SIZE, I32_CONST, I64_CONST, F32_CONST, F64_CONST -> 0;
      case SELECT, SELECT_T -> 3;
      case I64_EQZ -> 1;
      default ->
          isStore(op)
                  || within(code, 0x46, 0x66)
                  || within(code, 0x6a, 0x78)
                  || within(code, 0x7c, 0x8a)
                  || within(code, 0x92, 0x98)
                  || within(code, 0xa0, 0xa6)
              ? 2
              : 1;
    };
  }

  static int gives(OpCode op) {
    return op == OpCode.DROP || op == OpCode.LOCAL_SET || op == OpCode.GLOBAL_SET || isStore(op)
        ? 0
        : 1;
  }

  static boolean isAccess(OpCode op) {
    return within(op.opcode(), 0x28, 0x3e);
  }

  private static boolean isStore(OpCode op) {
    return within(op.opcode(), 0x36, 0x3e);
  }

  private static boolean within(int code, int first, int last) {
    return code >= first && code <= last;
  }
}
