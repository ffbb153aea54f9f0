package io.quorate.machine.wasm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import run.endive.wasm.types.OpCode;

/**
 * A module's sections, checked against the limits and the allowed features. The code is still as it
 * came.
 */
final class Outline {
  private static final List<Integer> SECTION_ORDER = List.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 10, 11);
  private static final int FUNCTION_REFERENCE = 0x70;
  final Sandbox sandbox;
  private final int mostEntries;
  private final int mostFunctions;

  /** The distinct signatures. */
  final List<Signature> signatures = new ArrayList<>();

  /** For each of the module's types, and for each function, its position among those. */
  final List<Integer> types = new ArrayList<>();

  final List<Integer> functions = new ArrayList<>();
  final List<HostImport> imports = new ArrayList<>();
  final List<Bytes> globals = new ArrayList<>();
  final List<Bytes> elements = new ArrayList<>();
  final List<Bytes> bodies = new ArrayList<>();
  final List<Bytes> data = new ArrayList<>();
  private final Map<Bytes, Integer> exported = new HashMap<>();
  private final List<Integer> start = new ArrayList<>();
  int tableSize;
  int pages;
  int mostPages;

  /** Whether its memory would grow past our cap, if it were let. */
  boolean capped;

  int elementCount;

  Outline(Bytes module, Sandbox sandbox) {
    this.sandbox = sandbox;
    this.mostEntries = sandbox.limit(10_000, 200_000);
    this.mostFunctions = sandbox.limit(1_000, 50_000);
    Refusal.within(
        module.size(), "bytes", sandbox.limit(Limits.FUNCTION_BYTES, Limits.JOB_MODULE_BYTES));
    if (!module.startsWith(Emitter.MAGIC)) {
      throw new Refusal("it does not begin as a binary WebAssembly module does");
    }
    Cursor in = new Cursor(module.slice(Emitter.MAGIC.size(), module.size()));
    for (int last = -1; in.hasMore(); ) {
      int id = in.u8();
      Cursor section = new Cursor(in.sized());
      if (id == 13) {
        throw Refusal.feature("exceptions");
      } else if (id != 0) {
        if (SECTION_ORDER.indexOf(id) <= last) {
          throw Refusal.malformed("a section is unknown or out of order");
        }
        last = SECTION_ORDER.indexOf(id);
        read(id, section);
        section.end();
      }
    }
    if (imports.size() + bodies.size() != functions.size()) {
      throw Refusal.malformed("its functions and their bodies differ in number");
    }
  }

  Signature signatureOf(int function) {
    return signatures.get(functions.get(function));
  }

  /** Returns the functions that a call runs, in order. */
  List<Integer> entries() {
    Integer run = exported.get(Bytes.utf8("run"));
    if (sandbox != Sandbox.FIRST_RULES) {
      run = run == null ? exported.get(Bytes.utf8("_start")) : run;
    }
    if (run == null) {
      throw sandbox == Sandbox.FIRST_RULES
          ? new Refusal("it exports no function named run")
          : new Refusal("it exports no function named run or _start");
    }
    List<Integer> entries =
        Stream.of(
                start.stream(),
                Stream.ofNullable(exported.get(Bytes.utf8("_initialize"))),
                Stream.of(run))
            .flatMap(part -> part)
            .toList();
    if (entries.stream()
        .anyMatch(entry -> entry < imports.size() || !signatureOf(entry).equals(Signature.PLAIN))) {
      throw new Refusal(
          "its run, _initialize and start must be its own, take nothing and return nothing");
    }
    return entries;
  }

  private void read(int id, Cursor in) {
    switch (id) {
      case 1 -> each(in, "types", 2_000, this::type);
      case 2 -> each(in, "imports", 100, this::imported);
      case 3 -> each(in, "functions", mostFunctions, entry -> functions.add(typeAt(entry)));
      case 4 -> each(in, "tables", 1, this::table);
      case 5 -> each(in, "memories", 1, this::memory);
      case 6 -> each(in, "globals", 1_000, this::global);
      case 7 -> each(in, "exports", mostEntries, this::export);
      case 8 -> start.add(function(in));
      case 9 -> each(in, "element segments", mostEntries, this::element);
      case 10 -> each(in, "functions", mostFunctions, entry -> bodies.add(entry.sized()));
      case 11 -> each(in, "data segments", mostEntries, this::datum);
      default -> in.count("data segments", mostEntries);
    }
  }

  private static void each(Cursor in, String what, int limit, Consumer<Cursor> reader) {
    for (int left = in.count(what, limit); left > 0; left--) {
      reader.accept(in);
    }
  }

  int typeAt(Cursor in) {
    return types.get(in.index(types.size(), "a type"));
  }

  int function(Cursor in) {
    return in.index(functions.size(), "a function");
  }

  private void type(Cursor in) {
    Signature signature = Signature.read(in);
    if (!signatures.contains(signature)) {
      signatures.add(signature);
      Refusal.within(signatures.size(), "distinct types", sandbox.limit(250, 1_000));
    }
    types.add(signatures.indexOf(signature));
  }

  private void imported(Cursor in) {
    HostImport call = HostImport.named(in.sized(), in.sized(), sandbox);
    int type = in.u8() == 0 ? typeAt(in) : -1;
    if (type < 0 || !signatures.get(type).equals(call.signature())) {
      throw new Refusal("it imports %s with the wrong type", call.field());
    }
    imports.add(call);
    functions.add(type);
  }

  private void table(Cursor in) {
    if (in.u8() != FUNCTION_REFERENCE) {
      throw Refusal.feature("reference types");
    }
    boolean bounded = bounded(in);
    tableSize = in.count("table entries", mostEntries);
    most(in, bounded, tableSize);
  }

  private void memory(Cursor in) {
    boolean bounded = bounded(in);
    pages = in.count("pages of memory at its start", sandbox.mostPages());
    long most = most(in, bounded, pages);
    capped = most > sandbox.mostPages();
    mostPages = (int) Math.min(most, sandbox.mostPages());
  }

  private static boolean bounded(Cursor in) {
    int flags = in.u8();
    if (flags > 1) {
      throw Refusal.feature(flags < 4 ? "threads" : "64-bit addresses");
    }
    return flags == 1;
  }

  @CanIgnoreReturnValue
  private static long most(Cursor in, boolean bounded, int least) {
    long most = bounded ? in.u32() : Long.MAX_VALUE;
    if (most < least) {
      throw Refusal.malformed("a maximum is below its minimum");
    }
    return most;
  }

  private void global(Cursor in) {
    int type = in.valueType();
    Emitter global = new Emitter().unsigned(type, in.index(2, "a mutability"));
    if (in.u8() != OpCode.I32_CONST.opcode() + Signature.I32 - type) {
      throw Refusal.feature("a global that does not start from a constant of its type");
    }
    in.copyConstant(type, global);
    globals.add(global.op(end(in)).bytes());
  }

  private void export(Cursor in) {
    Bytes name = in.sized();
    if (in.u8() != 0) {
      in.count("as an index", mostEntries);
    } else if (exported.put(name, function(in)) != null) {
      throw Refusal.malformed("two exports have one name");
    }
  }

  private void element(Cursor in) {
    long offset = offset(in);
    int count = in.count("table entries", mostEntries);
    elementCount = Refusal.within((long) elementCount + count, "table entries", mostEntries);
    Emitter segment = segment(offset, count, tableSize).unsigned(count);
    for (int i = 0; i < count; i++) {
      segment.unsigned(function(in));
    }
    elements.add(segment.bytes());
  }

  private void datum(Cursor in) {
    long offset = offset(in);
    Bytes content = in.sized();
    data.add(segment(offset, content.size(), (long) pages << 16).sized(content).bytes());
  }

  private static long offset(Cursor in) {
    if (in.u32() != 0 || in.u8() != OpCode.I32_CONST.opcode()) {
      throw Refusal.feature("a segment that is passive or has no constant place");
    }
    long offset = Integer.toUnsignedLong((int) in.s32());
    end(in);
    return offset;
  }

  private static Emitter segment(long offset, int size, long room) {
    if (offset + size > room) {
      throw Refusal.malformed("a segment does not fit its table or memory");
    }
    return new Emitter().unsigned(0).i32((int) offset).op(OpCode.END);
  }

  @CanIgnoreReturnValue
  private static OpCode end(Cursor in) {
    if (in.u8() != OpCode.END.opcode()) {
      throw Refusal.feature("extended constant expressions");
    }
    return OpCode.END;
  }
}
