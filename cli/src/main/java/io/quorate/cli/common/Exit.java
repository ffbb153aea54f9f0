package io.quorate.cli.common;

import static run.endive.wasm.types.OpCode.UNREACHABLE;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.RejectedException;
import io.quorate.client.UnreachableException;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.VerificationException;
import io.quorate.proxy.chain.UnfinishedException;

/** The exit codes. People script them. */
public enum Exit {
  DONE(0),
  REJECTED(1),
  USAGE(2),
  ABSENT(3),
  UNVERIFIED(4),
  UNREACHABLE(5),
  UNKNOWN(6),
  /** Some of the work is done and stays done, as an approval or an import's first rows. */
  UNFINISHED(7),
  /** A fault of Quorate or of its store. */
  BROKEN(70);

  public final int code;

  Exit(int code) {
    this.code = code;
  }

  public static Exit of(Throwable failure) {
    if (failure instanceof InputException) {
      return USAGE;
    } else if (failure instanceof RejectedException) {
      return REJECTED;
    } else if (failure instanceof VerificationFailedException
        || failure instanceof VerificationException) {
      return UNVERIFIED;
    } else if (failure instanceof UnfinishedException) {
      return UNFINISHED;
    } else if (failure instanceof UnreachableException) {
      return UNREACHABLE;
    }
    return failure instanceof OutcomeUnknownException ? UNKNOWN : BROKEN;
  }
}
