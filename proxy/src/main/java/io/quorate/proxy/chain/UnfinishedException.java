package io.quorate.proxy.chain;

/**
 * Work of several steps stopped part way. What is done stays done, and the message says how to go
 * on.
 */
public final class UnfinishedException extends RuntimeException {
  public UnfinishedException(String message) {
    super(message);
  }
}
