package io.quorate.machine;

import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;

/** Ends a command, whose changes are then undone. */
final class CommandFailure extends RuntimeException {
  private final Failure failure;

  CommandFailure(Failure failure) {
    super(null, null, false, false);
    this.failure = failure;
  }

  CommandFailure(Code code, Object subject, long number) {
    this(Failure.of(code, subject.toString(), number));
  }

  CommandFailure(Code code, Object subject) {
    this(code, subject, 0);
  }

  Failure failure() {
    return failure;
  }
}
