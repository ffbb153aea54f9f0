package io.quorate.client;

/** No node answered. Nothing was written. Exit code 5. */
public final class UnreachableException extends QuorateException {
  public UnreachableException(String message) {
    super(message);
  }
}
