package io.quorate.protocol.tx;

/**
 * A failure as the state records it: a {@link Code}'s number, and the facts that its message names.
 */
public record Failure(int code, String subject, long number) {
  public static Failure of(Code code) {
    return of(code, "", 0);
  }

  public static Failure of(Code code, String subject, long number) {
    return new Failure(code.number(), subject, number);
  }

  public boolean is(Code expected) {
    return code == expected.number();
  }

  /** Whether the same command may fare better with more fuel, on another shard, or later. */
  public boolean isPassing() {
    return is(Code.OUT_OF_FUEL)
        || is(Code.ELSEWHERE)
        || is(Code.LOCKED)
        || is(Code.CODE_CHANGED)
        || is(Code.TOO_MANY_JOBS)
        || is(Code.UPLOAD_INCOMPLETE);
  }

  public String message() {
    return Code.of(code)
        .map(known -> known.describe(subject, number))
        .orElseGet(
            () -> "The command failed with code " + code + ", which a later release can explain.");
  }
}
