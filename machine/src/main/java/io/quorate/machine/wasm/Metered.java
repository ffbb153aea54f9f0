package io.quorate.machine.wasm;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import run.endive.wasm.types.OpCode;

/**
 * A module that has passed our checks, rewritten to count its own work.
 *
 * @param entries the functions that a call runs, in order
 * @param gauge the index of the {@link Gauge}'s global
 * @param loadFuel what compiling and starting it costs
 * @param startFuel what starting it costs once it is compiled
 */
public record Metered(
    Sandbox sandbox,
    Bytes module,
    List<HostImport> imports,
    List<Integer> entries,
    int gauge,
    long loadFuel,
    long startFuel) {
  /** Takes time in proportion to the module's size. */
  public static Metered of(Bytes original, Sandbox sandbox) {
    Outline in = new Outline(original, sandbox);
    List<Integer> entries = in.entries();
    List<Bytes> bodies = new ArrayList<>();
    Set<BodyRewriter.Constant> constants = new TreeSet<>();
    long fuel =
        Prices.LOAD
            + (long) Prices.page(in.sandbox) * in.pages
            + (long) Prices.LOAD_FUNCTION * (in.functions.size() + in.signatures.size())
            + (long) Prices.LOAD_ENTRY
                * (in.globals.size() + in.elementCount + in.elements.size() + in.data.size())
            + (long) Prices.LOAD_SLOT * in.functions.size() * in.signatures.size()
            + in.tableSize
            + original.size();
    for (int function = 0; function < in.functions.size(); function++) {
      fuel += (long) Prices.LOAD_ENTRY * in.signatureOf(function).parameters().size();
      if (function >= in.imports.size()) {
        BodyRewriter.Rewritten body = BodyRewriter.rewrite(in, function, constants);
        bodies.add(new Emitter().sized(body.code()).bytes());
        fuel += (long) Prices.LOAD_CODE_BYTE * body.code().size() + Prices.LOAD_SLOT * body.slots();
      }
      if (sandbox != Sandbox.JOB && fuel > Limits.FUNCTION_LOAD_FUEL) {
        throw new Refusal(
            "loading it costs more than %,d fuel, which is the limit", Limits.FUNCTION_LOAD_FUEL);
      }
    }
    List<Bytes> globals = new ArrayList<>(in.globals);
    globals.add(new Emitter().unsigned(Signature.I64, 1).i64(0).op(OpCode.END).bytes());
    globals.add(new Emitter().unsigned(Signature.I32, 1).i32(0).op(OpCode.END).bytes());
    Bytes module =
        Emitter.module()
            .section(
                1, in.signatures.stream().map(Signature::gauged).map(Signature::encode).toList())
            .section(
                2,
                IntStream.range(0, in.imports.size())
                    .mapToObj(i -> in.imports.get(i).entry(in.functions.get(i)))
                    .toList())
            .section(
                3,
                in.functions.stream()
                    .skip(in.imports.size())
                    .map(type -> new Emitter().unsigned(type).bytes())
                    .toList())
            .section(4, List.of(new Emitter().unsigned(0x70, 0, in.tableSize).bytes()))
            .section(5, List.of(new Emitter().unsigned(1, in.pages, in.mostPages).bytes()))
            .section(6, globals)
            .section(9, in.elements)
            .section(10, bodies)
            .section(11, in.data)
            .bytes();
    return new Metered(
        sandbox, module, List.copyOf(in.imports), entries, in.globals.size(), fuel, startFuel(in));
  }

  private static long startFuel(Outline in) {
    return Prices.START
        + (long) Prices.page(in.sandbox) * in.pages
        + (long) Prices.START_IMPORT * in.imports.size()
        + (long) Prices.START_ENTRY
            * (in.globals.size()
                + in.elementCount
                + in.elements.size()
                + in.data.size()
                + in.signatures.size())
        + in.data.stream().mapToLong(Bytes::size).sum() / Prices.START_DATA_BYTES
        + in.functions.size()
        + in.tableSize;
  }

  /**
   * Returns the module with the code of only these functions. Parsed code takes fifty times its
   * size, and compiled functions do not need theirs.
   */
  Bytes withCodeOf(Set<Integer> functions) {
    Bytes stub = new Emitter().unsigned(0).op(OpCode.UNREACHABLE).op(OpCode.END).bytes();
    Emitter out = Emitter.module();
    for (Cursor in = new Cursor(module.slice(Emitter.MAGIC.size(), module.size()));
        in.hasMore(); ) {
      int id = in.u8();
      Bytes content = in.sized();
      if (id == 10) {
        Cursor code = new Cursor(content);
        List<Bytes> bodies = new ArrayList<>();
        for (long count = code.u32(); bodies.size() < count; ) {
          Bytes body = code.sized();
          bodies.add(
              new Emitter()
                  .sized(functions.contains(imports.size() + bodies.size()) ? body : stub)
                  .bytes());
        }
        out.section(id, bodies);
      } else {
        out.unsigned(id).sized(content);
      }
    }
    return out.bytes();
  }
}
