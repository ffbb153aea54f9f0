package io.quorate.client;

/** A request ended without a verified success. */
public abstract sealed class QuorateException extends RuntimeException
    permits RejectedException,
        VerificationFailedException,
        UnreachableException,
        OutcomeUnknownException {
  QuorateException(String message) {
    super(message);
  }
}
