package io.quorate.store;

/** The store is damaged, or its disk failed. A node stops rather than serve from it. */
public final class StoreException extends RuntimeException {
  public StoreException(String message) {
    super(message);
  }

  StoreException(String message, Throwable cause) {
    super(message, cause);
  }
}
