package io.quorate.client;

/** No node could serve the request. Nothing was written. Exit code 5. */
public sealed class UnreachableException extends QuorateException permits NotKeptException {
  public UnreachableException(String message) {
    super(message);
  }
}
