package io.quorate.machine.wasm;

import io.quorate.protocol.Limits;
import java.util.Locale;
import run.endive.runtime.TrapException;
import run.endive.wasm.WasmEngineException;

/** The end of a run that broke a rule. */
public final class Trap extends RuntimeException {
  public enum Kind {
    UNREACHABLE,
    MEMORY,
    ARITHMETIC,
    INDIRECT_CALL,
    TOO_DEEP,
    TOO_MUCH_MEMORY,
    TOO_MUCH_OUTPUT,
    ZERO_IN_ARGUMENT
  }

  public final Kind kind;

  Trap(Kind kind) {
    super(null, null, false, false);
    this.kind = kind;
  }

  /** Returns what an outcome says of it. */
  public String words(Sandbox sandbox) {
    return switch (kind) {
      case UNREACHABLE -> "it reached an 'unreachable' instruction";
      case MEMORY -> "it reached outside its memory";
      case ARITHMETIC -> "it divided by zero, or a number did not fit its integer";
      case INDIRECT_CALL -> "it called through a table entry that is empty or of another type";
      case TOO_DEEP ->
          String.format(Locale.ROOT, "its calls nest deeper than %,d", sandbox.depth());
      case TOO_MUCH_MEMORY ->
          "it asked for more than " + sandbox.mostPages() / 16 + " MiB of memory";
      case TOO_MUCH_OUTPUT -> "it printed more than " + Limits.VALUE_BYTES / 1_024 + " KiB";
      case ZERO_IN_ARGUMENT ->
          "an argument has a zero byte, which argv cannot carry, so it must be read with the import"
              + " 'arg'";
    };
  }

  /**
   * Endive tells its traps apart only by their words. Whatever else it throws is a fault of this
   * process, and no result.
   */
  static RuntimeException of(WasmEngineException thrown) {
    String words = String.valueOf(thrown.getMessage());
    return thrown instanceof TrapException
        ? new Trap(Kind.UNREACHABLE)
        : words.contains("memory access")
            ? new Trap(Kind.MEMORY)
            : words.contains("integer")
                ? new Trap(Kind.ARITHMETIC)
                : words.contains("element") || words.contains("indirect call")
                    ? new Trap(Kind.INDIRECT_CALL)
                    : thrown;
  }
}
