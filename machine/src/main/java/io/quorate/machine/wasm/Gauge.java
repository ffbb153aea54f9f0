package io.quorate.machine.wasm;

import static run.endive.wasm.types.OpCode.BLOCK;
import static run.endive.wasm.types.OpCode.BR_IF;
import static run.endive.wasm.types.OpCode.ELSE;
import static run.endive.wasm.types.OpCode.END;
import static run.endive.wasm.types.OpCode.GLOBAL_GET;
import static run.endive.wasm.types.OpCode.GLOBAL_SET;
import static run.endive.wasm.types.OpCode.I32_AND;
import static run.endive.wasm.types.OpCode.I32_GT_U;
import static run.endive.wasm.types.OpCode.I32_MUL;
import static run.endive.wasm.types.OpCode.I32_SHR_U;
import static run.endive.wasm.types.OpCode.I32_SUB;
import static run.endive.wasm.types.OpCode.I32_WRAP_I64;
import static run.endive.wasm.types.OpCode.I64_ADD;
import static run.endive.wasm.types.OpCode.I64_EXTEND_I32_S;
import static run.endive.wasm.types.OpCode.I64_SHL;
import static run.endive.wasm.types.OpCode.I64_SHR_U;
import static run.endive.wasm.types.OpCode.I64_SUB;
import static run.endive.wasm.types.OpCode.IF;
import static run.endive.wasm.types.OpCode.LOCAL_GET;
import static run.endive.wasm.types.OpCode.LOCAL_SET;
import static run.endive.wasm.types.OpCode.LOCAL_TEE;
import static run.endive.wasm.types.OpCode.MEMORY_SIZE;
import static run.endive.wasm.types.OpCode.RETURN;
import static run.endive.wasm.types.OpCode.UNREACHABLE;

/**
 * Writes the code by which one function counts its work and its depth. Both are in one i64, which a
 * function takes as a further parameter and gives back in a global: the ticks left in the high
 * bits, and the frames left in the low ones. A run is over once either is negative.
 *
 * @param global the gauge's global. The one after it is set when too much memory is asked for
 * @param local the gauge's parameter, which the function's own locals follow
 * @param locals how many parameters and locals the function has of its own. A scratch local of each
 *     value type follows those
 */
record Gauge(int global, int local, int locals, int frameBits) {

  int scratch(int type) {
    return locals + 1 + Signature.I32 - type;
  }

  int shifted(int ownLocal) {
    return ownLocal < local ? ownLocal : ownLocal + 1;
  }

  /** Opens the block that a failed check leaves, and takes a frame. */
  void enter(Emitter out) {
    out.op(BLOCK, Emitter.NO_RESULT)
        .op(LOCAL_GET, local)
        .i64(1)
        .op(I64_SUB)
        .op(LOCAL_TEE, local)
        .op(I32_WRAP_I64);
    (frameBits == Integer.SIZE
            ? out.i32(31).op(I32_SHR_U)
            : out.i32(1 << (frameBits - 1)).op(I32_AND))
        .op(BR_IF, 0);
  }

  /**
   * Returns with the frame given back. What follows the block traps, with the gauge where the host
   * can see it.
   */
  void leave(Emitter out) {
    check(out, 0);
    out.op(LOCAL_GET, local).i64(1).op(I64_ADD).op(GLOBAL_SET, global).op(RETURN).op(END);
    publish(out);
    out.op(UNREACHABLE);
  }

  void charge(Emitter out, long ticks) {
    out.op(LOCAL_GET, local).i64(ticks << frameBits).op(I64_SUB).op(LOCAL_SET, local);
  }

  /** Branches to a label if the ticks have run out. */
  void check(Emitter out, int label) {
    out.op(LOCAL_GET, local).i64(63).op(I64_SHR_U).op(I32_WRAP_I64).op(BR_IF, label);
  }

  void publish(Emitter out) {
    out.op(LOCAL_GET, local).op(GLOBAL_SET, global);
  }

  /** Adds the gauge to a call's arguments, beneath the table's index if there is one. */
  void credentials(Emitter out, boolean indirect) {
    if (indirect) {
      out.op(LOCAL_SET, scratch(Signature.I32))
          .op(LOCAL_GET, local)
          .op(LOCAL_GET, scratch(Signature.I32));
    } else {
      out.op(LOCAL_GET, local);
    }
  }

  void resume(Emitter out) {
    out.op(GLOBAL_GET, global).op(LOCAL_SET, local);
  }

  /** Charges for the length on top of the stack. */
  void chargeBytes(Emitter out) {
    out.op(LOCAL_TEE, scratch(Signature.I32))
        .op(LOCAL_GET, local)
        .op(LOCAL_GET, scratch(Signature.I32))
        .i32(Prices.BULK_SHIFT)
        .op(I32_SHR_U);
    subtract(out);
  }

  /**
   * Charges for the pages on top of the stack, if there is room for them. If not, and the maximum
   * is our cap, it traps.
   */
  void chargePages(Emitter out, int mostPages, boolean capped, int price) {
    int pages = scratch(Signature.I32);
    out.op(LOCAL_TEE, pages)
        .op(LOCAL_GET, local)
        .op(LOCAL_GET, pages)
        .i32(mostPages)
        .op(MEMORY_SIZE, 0)
        .op(I32_SUB)
        .op(I32_GT_U)
        .op(IF, Signature.I32);
    if (capped) {
      publish(out.i32(1).op(GLOBAL_SET, global + 1L));
      out.op(UNREACHABLE);
    } else {
      out.i32(0);
    }
    out.op(ELSE).op(LOCAL_GET, pages).i32(price * Prices.TICKS_PER_FUEL).op(I32_MUL).op(END);
    subtract(out);
  }

  private void subtract(Emitter out) {
    out.op(I64_EXTEND_I32_S).i64(frameBits).op(I64_SHL).op(I64_SUB).op(LOCAL_SET, local);
  }
}
