package io.quorate.machine.wasm;

import io.quorate.protocol.Bytes;
import java.util.Map;
import java.util.TreeMap;
import run.endive.compiler.InterpreterFallback;
import run.endive.compiler.internal.ByteClassCollector;
import run.endive.compiler.internal.Compiler;
import run.endive.compiler.internal.CompilerResult;
import run.endive.wasm.Parser;
import run.endive.wasm.WasmModule;

/**
 * What Endive makes of a metered module, in a form that can be kept on disk.
 *
 * @param rest the module without the code that was compiled
 * @param classes the JVM's classes, by name
 */
public record Compiled(Bytes rest, Map<String, Bytes> classes) {
  /**
   * A job's functions are spread over several classes, since each method that proves too large has
   * its class compiled again.
   */
  private static final int JOB_FUNCTIONS_PER_CLASS = 256;

  /**
   * A function that is too large for a JVM method is refused, unless it is a job's. That has the
   * time to interpret it.
   */
  static Compiled of(Metered metered) {
    WasmModule module = parse(metered.module());
    Compiler.Builder compiler =
        Compiler.builder(module).withClassCollectorFactory(ByteClassCollector::new);
    CompilerResult result =
        (metered.sandbox() == Sandbox.JOB
                ? compiler
                    .withInterpreterFallback(InterpreterFallback.SILENT)
                    .withMaxFunctionsPerClass(JOB_FUNCTIONS_PER_CLASS)
                : compiler.withInterpreterFallback(InterpreterFallback.FAIL))
            .build()
            .compile();
    Map<String, Bytes> classes = new TreeMap<>();
    result
        .classBytes()
        .forEach((name, bytes) -> classes.put(name.replace('/', '.'), Bytes.of(bytes)));
    return new Compiled(metered.withCodeOf(result.interpretedFunctions()), classes);
  }

  static WasmModule parse(Bytes module) {
    try {
      return Parser.parse(module.toArray());
    } catch (RuntimeException e) {
      throw Refusal.malformed("its code is not well typed");
    }
  }
}
