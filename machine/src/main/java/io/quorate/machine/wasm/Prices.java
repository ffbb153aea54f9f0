package io.quorate.machine.wasm;

import run.endive.wasm.types.OpCode;

/**
 * What code costs. Each price covers the slowest way that the JVM may do that work, which is before
 * it has optimised anything. bench's SlowestBlock holds them to that.
 */
final class Prices {
  /** Instructions are priced in ticks. */
  static final int TICKS_PER_FUEL = 16;

  static final int BASIC_BLOCK = 3;
  static final int LIMIT_CHECK = 6;
  static final int FRAME = 40;
  static final int LOCAL = 2;
  static final int NAN_CHECK = 24;

  /** A copy or a fill costs a tick for two to this power of bytes. */
  static final int BULK_SHIFT = 2;

  // The rest are in fuel.

  static final int HOST_CALL = 16;
  static final int HOST_BYTES = 4;
  static final int RANDOM_BLOCK = 64;
  static final int MATH_CALL = 64;

  // Starting a module that nodes keep compiled.
  static final int START = 4_000;
  static final int START_IMPORT = 200;
  static final int START_ENTRY = 16;
  static final int START_DATA_BYTES = 32;

  // Loading is compiling and starting. Any other module pays it at every call, as fuel must not
  // tell whether compiled code was at hand.
  static final int LOAD = 350_000;
  static final int LOAD_FUNCTION = 3_000;
  static final int LOAD_CODE_BYTE = 70;
  static final int LOAD_ENTRY = 40;

  /**
   * The compiler's work on a branch grows with the locals, the operands and the blocks around it.
   */
  static final int LOAD_SLOT = 2;

  /** A larger memory does not fit a processor's near caches. */
  private static final int NEAR_PAGES = 16;

  private Prices() {}

  /** Growing may copy all of the memory, which under rules 1 the price of loading covers. */
  static int page(Sandbox sandbox) {
    return sandbox == Sandbox.FIRST_RULES ? 1_024 : 2_048;
  }

  static int ticks(OpCode op, int mostPages) {
    return switch (op) {
      case NOP, BLOCK, END -> 0;
      case LOCAL_GET,
          LOCAL_SET,
          DROP,
          I32_CONST,
          I32_ADD,
          I32_SUB,
          I32_AND,
          I32_OR,
          I32_XOR,
          I32_SHL,
          I32_SHR_S,
          I32_SHR_U,
          I32_WRAP_I64 ->
          1;
      case LOCAL_TEE,
          I64_CONST,
          F32_CONST,
          F64_CONST,
          I32_MUL,
          I64_ADD,
          I64_SUB,
          I64_MUL,
          I64_AND,
          I64_OR,
          I64_XOR,
          I64_SHL,
          I64_SHR_S,
          I64_SHR_U,
          I64_EXTEND_I32_S ->
          2;
      case MEMORY_COPY, MEMORY_FILL, MEMORY_GROW, CALL_INDIRECT -> 64;
      case LOOP, IF, ELSE, BR, BR_IF, RETURN, SELECT, SELECT_T -> 8;
      // Some processors take over a hundred cycles on a subnormal number.
      case F32_MUL, F64_MUL, F32_DIV, F64_DIV, F32_SQRT, F64_SQRT -> 44;
      case CALL, I64_TRUNC_SAT_F32_U, I64_TRUNC_SAT_F64_U -> 32;
      case I32_DIV_S,
          I32_DIV_U,
          I32_REM_S,
          I32_REM_U,
          I64_DIV_S,
          I64_DIV_U,
          I64_REM_S,
          I64_REM_U,
          BR_TABLE ->
          24;
      default ->
          !Opcodes.isAccess(op) ? 20 : Opcodes.gives(op) == 1 && mostPages > NEAR_PAGES ? 128 : 32;
    };
  }
}
