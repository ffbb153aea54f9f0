package io.quorate.client;

import io.quorate.protocol.tx.Failure;

/** The write is proved not to have been applied, and never will be. Exit code 1. */
public final class RejectedException extends QuorateException {
  private final Failure failure;

  public RejectedException(Failure failure, String message) {
    super(message);
    this.failure = failure;
  }

  public Failure failure() {
    return failure;
  }
}
