package io.quorate.machine.wasm;

import io.quorate.protocol.Limits;
import java.util.Locale;
import run.endive.runtime.TrapException;
import run.endive.wasm.WasmEngineException;

/** The end of a run that broke a rule. */
public final class Trap extends RuntimeException {
  /** The words are stored in outcomes. */
  public enum Kind {
    UNREACHABLE("it reached an 'unreachable' instruction"),
    MEMORY("it reached outside its memory"),
    ARITHMETIC("it divided by zero, or a number did not fit its integer"),
    INDIRECT_CALL("it called through a table entry that is empty or of another type"),
    TOO_DEEP(String.format(Locale.ROOT, "its calls nest deeper than %,d", Limits.FUNCTION_DEPTH)),
    TOO_MUCH_MEMORY("it asked for more than " + Limits.FUNCTION_PAGES / 16 + " MiB of memory");

    public final String words;

    Kind(String words) {
      this.words = words;
    }
  }

  public final Kind kind;

  Trap(Kind kind) {
    super(kind.words, null, false, false);
    this.kind = kind;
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
