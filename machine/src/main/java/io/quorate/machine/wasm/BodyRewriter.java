package io.quorate.machine.wasm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import run.endive.wasm.types.OpCode;

/**
 * Copies one function's code with its {@link Gauge} woven in, and without what can never run. It
 * checks every index and the height of the stack, so the code cannot reach what is added. Endive
 * then checks the types.
 */
final class BodyRewriter {

  private static final int MOST_OPERANDS = 1_000;

  /**
   * These fit one JVM class. With more, Endive compiles again and again until it has found a split,
   * which only a job has time for.
   */
  private static final int MOST_CONSTANTS = 20_000;

  /** Past any memory, and short of where Endive's compiler treats an offset apart. */
  private static final long FAR = 1 << 30;

  /** An open block, with the height of the stack beneath it. */
  private record Frame(OpCode kind, int floor, int results, boolean entered) {}

  /** The new code, and a measure of what compiling its branches takes. */
  record Rewritten(Bytes code, long slots) {}

  /** A constant of the module, by its type and its bits. */
  record Constant(int type, long bits) implements Comparable<Constant> {
    @Override
    public int compareTo(Constant other) {
      return bits != other.bits
          ? Long.compare(bits, other.bits)
          : Integer.compare(type, other.type);
    }
  }

  private final Set<Constant> constants;
  private final Outline module;
  private final Cursor in;
  private final Gauge gauge;
  private final Emitter out = new Emitter();
  private final List<Frame> frames = new ArrayList<>();
  private Emitter block = new Emitter();
  private long ticks;

  /** If the basic block is to check the gauge: how many blocks are open at its start. */
  private int checkedAt;

  private boolean live = true;
  private int height;
  private long slots;

  private BodyRewriter(Outline module, Signature signature, Cursor in, Set<Constant> constants) {
    this.constants = constants;
    this.module = module;
    this.in = in;
    int mostLocals = module.sandbox.limit(1_000, 5_000);
    int groups = in.count("locals in a function", mostLocals);
    int locals = signature.parameters().size();
    out.unsigned(groups + 4L);
    for (int i = 0; i < groups; i++) {
      long count = in.u32();
      locals = Refusal.within(locals + count, "locals in a function", mostLocals);
      out.unsigned(count, in.valueType());
    }
    out.unsigned(1, Signature.I32, 1, Signature.I64, 1, Signature.F32, 1, Signature.F64);
    this.gauge =
        new Gauge(
            module.globals.size(),
            signature.parameters().size(),
            locals,
            module.sandbox.frameBits());
  }

  static Rewritten rewrite(Outline module, int function, Set<Constant> constants) {
    Signature signature = module.signatureOf(function);
    return new BodyRewriter(
            module,
            signature,
            new Cursor(module.bodies.get(function - module.imports.size())),
            constants)
        .run(signature.results());
  }

  /** The old body becomes a block, so that every return passes the gauge. */
  private Rewritten run(Bytes results) {
    gauge.enter(out);
    out.op(OpCode.BLOCK, results.isEmpty() ? Emitter.NO_RESULT : results.at(0));
    frames.add(new Frame(OpCode.BLOCK, 0, results.size(), true));
    ticks = Prices.FRAME + (long) Prices.LOCAL * gauge.locals();
    checkedAt = 1;
    while (!frames.isEmpty()) {
      OpCode op = Opcodes.read(in);
      ticks += Prices.ticks(op, module.mostPages);
      copy(op);
      Refusal.within(
          (long) out.size() + block.size(),
          "bytes of metered code in one function",
          module.sandbox.limit(64_000, 4_000_000));
    }
    in.end();
    gauge.leave(out);
    return new Rewritten(out.op(OpCode.END).bytes(), slots + 8L * gauge.locals());
  }

  private void copy(OpCode op) {
    switch (op) {
      case NOP -> {}
      case BLOCK, LOOP, IF -> open(op);
      case ELSE, END -> close(op);
      case UNREACHABLE -> {
        gauge.publish(block);
        block.op(op);
        endBlock(false);
      }
      case BR, BR_IF -> {
        block.op(op, label());
        move(op == OpCode.BR_IF ? 1 : 0, 0);
        endBlock(op == OpCode.BR_IF);
      }
      case RETURN -> {
        block.op(OpCode.BR, frames.size() - 1L);
        endBlock(false);
      }
      case BR_TABLE -> {
        int count = in.count("branches in a table", module.sandbox.limit(10_000, 65_536));
        block.op(op, count);
        for (int i = 0; i <= count; i++) {
          block.unsigned(label());
        }
        move(1, 0);
        endBlock(false);
      }
      case CALL -> {
        int function = module.function(in);
        call(module.signatureOf(function), 0, op, function);
      }
      case CALL_INDIRECT -> {
        int type = module.typeAt(in);
        call(module.signatures.get(type), 1, op, type, in.index(1, "a table"));
      }
      case MEMORY_COPY, MEMORY_FILL, MEMORY_GROW -> bulk(op);
      default -> {
        plain(op);
        move(Opcodes.takes(op), Opcodes.gives(op));
      }
    }
  }

  private void plain(OpCode op) {
    switch (op) {
      case LOCAL_GET, LOCAL_SET, LOCAL_TEE ->
          block.op(op, gauge.shifted(in.index(gauge.locals(), "a local")));
      case GLOBAL_GET, GLOBAL_SET -> block.op(op, in.index(gauge.global(), "a global"));
      case MEMORY_SIZE -> block.op(op, memory());
      case I32_CONST, I64_CONST, F32_CONST, F64_CONST -> {
        int type = Signature.I32 + OpCode.I32_CONST.opcode() - op.opcode();
        count(type, in.copyConstant(type, block));
      }
      case SELECT, SELECT_T -> {
        if (op == OpCode.SELECT_T) {
          block.op(op, in.index(2, "results"), in.valueType());
        } else {
          block.op(op);
        }

        branches(1);
      }
      default -> {
        int extra = new Floats(gauge).write(op, block);
        ticks += extra;
        branches(extra == 0 ? 0 : 1);
        if (Opcodes.isAccess(op)) {
          block.unsigned(
              in.index(4, "an alignment"), count(Signature.I32, Math.min(in.u32(), FAR)));
        }
      }
    }
  }

  private void open(OpCode kind) {
    int type = in.u8();
    if (type < Emitter.NO_RESULT || type > Signature.I32) {
      throw Refusal.feature("multi-value blocks");
    }
    block.op(kind, type == Emitter.NO_RESULT ? type : Cursor.valueType(type));
    move(kind == OpCode.IF ? 1 : 0, 0);
    if (kind != OpCode.BLOCK) {
      endBlock(live);
    }
    frames.add(new Frame(kind, height, type == Emitter.NO_RESULT ? 0 : 1, live));
    Refusal.within(frames.size(), "nested blocks", module.sandbox.limit(1_000, 20_000));
    if (kind == OpCode.LOOP) {
      checkedAt = frames.size();
    }
    branches(1);
  }

  private void close(OpCode op) {
    Frame frame = frames.get(frames.size() - 1);
    if ((live && height != frame.floor() + frame.results())
        || (op == OpCode.ELSE && frame.kind() != OpCode.IF)) {
      throw Refusal.malformed("a block does not end as its type says");
    }
    endBlock(live);
    live = frame.entered();
    if (live) {
      out.op(op);
    }
    frames.remove(frames.size() - 1);
    height = frame.floor();
    if (op == OpCode.ELSE) {
      frames.add(new Frame(op, height, frame.results(), live));
    } else {
      height += frame.results();
    }
  }

  @CanIgnoreReturnValue
  private long count(int type, long bits) {
    constants.add(new Constant(type, bits));
    Refusal.within(
        constants.size(), "distinct constants", module.sandbox.limit(MOST_CONSTANTS, 1_000_000));
    return bits;
  }

  private int label() {
    branches(1);
    return in.index(frames.size(), "a label");
  }

  private int memory() {
    return in.index(1, "a memory");
  }

  private void call(Signature callee, int selectors, OpCode op, long... immediates) {
    move(callee.parameters().size() + selectors, callee.results().size());
    gauge.credentials(block, selectors > 0);
    gauge.resume(block.op(op, immediates));
  }

  private void bulk(OpCode op) {
    if (op == OpCode.MEMORY_GROW) {
      gauge.chargePages(block, module.mostPages, module.capped, Prices.page(module.sandbox));
      move(1, 1);
    } else {
      gauge.chargeBytes(block);
      move(3, 0);
    }
    gauge.check(block, frames.size());
    branches(2);
    block.op(op, memory());
    if (op == OpCode.MEMORY_COPY) {
      block.unsigned(memory());
    }
  }

  private void move(int takes, int gives) {
    if (live) {
      if (height - takes < frames.get(frames.size() - 1).floor()) {
        throw Refusal.malformed("an instruction lacks its operands");
      }
      height = Refusal.within((long) height - takes + gives, "operands at once", MOST_OPERANDS);
    }
  }

  private void branches(int count) {
    slots += live ? count * (16L + gauge.locals() + 2L * height + frames.size()) : 0;
  }

  /**
   * Writes the basic block that has just ended behind its charge. One that begins a loop or a
   * function also checks the gauge.
   */
  private void endBlock(boolean goesOn) {
    if (live) {
      if (checkedAt > 0) {
        gauge.charge(out, count(0, ticks + Prices.BASIC_BLOCK + Prices.LIMIT_CHECK));
        gauge.check(out, checkedAt);
      } else if (ticks > 0) {
        gauge.charge(out, count(0, ticks + Prices.BASIC_BLOCK));
      }
      out.raw(block.bytes());
    }
    live &= goesOn;
    block = new Emitter();
    ticks = 0;
    checkedAt = 0;
  }
}
