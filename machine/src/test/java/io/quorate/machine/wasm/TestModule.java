package io.quorate.machine.wasm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import run.endive.wasm.types.OpCode;

/**
 * Assembles a module from flat text. Its first function is run, every host call is imported under
 * its own name, and the table holds the functions, which are f0, f1 and so on. In types i is i32, I
 * i64, f f32 and F f64.
 */
public final class TestModule {
  private final List<HostImport> imports;
  private final String entry;
  private final List<Signature> signatures;
  private final List<Bytes> bodies = new ArrayList<>();
  private int pages = 1;
  private int mostPages = 65_536;
  private Bytes data = Bytes.EMPTY;

  public TestModule() {
    this(Sandbox.FIRST_RULES.imports(), "run");
  }

  private TestModule(List<HostImport> imports, String entry) {
    this.imports = imports;
    this.entry = entry;
    this.signatures = new ArrayList<>(imports.stream().map(HostImport::signature).toList());
  }

  /** As {@link #running}, for a WASI command, which imports all that rules 2 have. */
  public static TestModule command(String code) {
    return new TestModule(Sandbox.JOB.imports(), "_start").function(">", "iiIIfF", code);
  }

  /** Returns a command that prints its first argument, after so many turns of an empty loop. */
  public static TestModule echo(long turns) {
    return command(
            "loop > local.get 2 i64.const 1 i64.add local.tee 2 i64.const "
                + turns
                + " i64.lt_u br_if 0 end i32.const 0 i32.const 16 i32.store 0 0 i32.const 4"
                + " i32.const 0 i32.const 16 i32.const 600000 call $arg i32.store 0 0 i32.const 1"
                + " i32.const 0 i32.const 1 i32.const 8 call $fd_write drop")
        .pages(10);
  }

  /** Begins a module whose run has the locals i i I I f F. */
  public static TestModule running(String code) {
    return new TestModule().function(">", "iiIIfF", code);
  }

  /** Returns a module that stores one value. Both must be ASCII. */
  public static Bytes putting(String key, String value) {
    return running(
            "i32.const 0 i32.const "
                + key.length()
                + " i32.const "
                + key.length()
                + " i32.const "
                + value.length()
                + " call $put")
        .data(key + value)
        .bytes();
  }

  /** Takes a signature such as {@code iI>F}. */
  @CanIgnoreReturnValue
  public TestModule function(String signature, String locals, String code) {
    int arrow = signature.indexOf('>');
    signatures.add(
        new Signature(types(signature.substring(0, arrow)), types(signature.substring(arrow + 1))));
    Emitter body = new Emitter().unsigned(locals.length());
    locals.chars().forEach(type -> body.unsigned(1, type(type)));
    OpCode last = OpCode.NOP;
    for (String word : (code + " end").strip().split("\\s+", -1)) {
      if (word.matches("-?[0-9]+")) {
        long number = Long.parseLong(word);
        switch (last) {
          case I32_CONST -> body.i32((int) number);
          case I64_CONST -> body.i64(number);
          case F32_CONST -> body.f32((int) number);
          case F64_CONST -> body.f64(number);
          default -> body.unsigned(number);
        }
      } else if (word.matches("f[0-9]+")) {
        body.unsigned(imports.size() + Long.parseLong(word.substring(1)));
      } else if (word.startsWith("$")) {
        body.unsigned(imports.stream().map(HostImport::field).toList().indexOf(word.substring(1)));
      } else if (word.startsWith(">")) {
        body.unsigned(word.length() == 1 ? Emitter.NO_RESULT : type(word.charAt(1)));
      } else if (word.startsWith("0x")) {
        body.raw(Bytes.fromHex(word.substring(2)));
      } else {
        last = OpCode.valueOf(constant(word));
        if (!word.endsWith("const")) {
          body.op(last);
        }
      }
    }
    bodies.add(new Emitter().sized(body.bytes()).bytes());
    return this;
  }

  @CanIgnoreReturnValue
  public TestModule pages(int count) {
    pages = count;
    return this;
  }

  @CanIgnoreReturnValue
  public TestModule mostPages(int count) {
    mostPages = count;
    return this;
  }

  /** Puts text at address 0. */
  @CanIgnoreReturnValue
  public TestModule data(String text) {
    data = Bytes.utf8(text);
    return this;
  }

  public Bytes bytes() {
    long[] own = LongStream.range(imports.size(), signatures.size()).toArray();
    return Emitter.module()
        .section(1, signatures.stream().map(Signature::encode).toList())
        .section(2, imports.stream().map(call -> call.entry(imports.indexOf(call))).toList())
        .section(
            3, LongStream.of(own).mapToObj(type -> new Emitter().unsigned(type).bytes()).toList())
        .section(4, List.of(new Emitter().unsigned(0x70, 0, own.length + 1L).bytes()))
        .section(5, List.of(new Emitter().unsigned(1, pages, mostPages).bytes()))
        .section(6, List.of(new Emitter().unsigned(Signature.I32, 1).i32(0).op(OpCode.END).bytes()))
        .section(7, List.of(new Emitter().sized(Bytes.utf8(entry)).unsigned(0, own[0]).bytes()))
        .section(
            9,
            List.of(
                new Emitter()
                    .unsigned(0)
                    .i32(0)
                    .op(OpCode.END)
                    .unsigned(own.length)
                    .unsigned(own)
                    .bytes()))
        .section(10, bodies)
        .section(11, List.of(new Emitter().unsigned(0).i32(0).op(OpCode.END).sized(data).bytes()))
        .bytes();
  }

  private static String constant(String word) {
    return word.toUpperCase(Locale.ROOT).replace('.', '_');
  }

  private static int type(int letter) {
    return Signature.I32 - "iIfF".indexOf(letter);
  }

  private static Bytes types(String letters) {
    ByteWriter types = new ByteWriter();
    letters.chars().forEach(letter -> types.u8(type(letter)));
    return types.toBytes();
  }
}
