package io.quorate.client;

/** The nodes that answered say that they have pruned a height that is needed. Exit code 5. */
public final class NotKeptException extends UnreachableException {
  private final long earliest;

  public NotKeptException(long earliest, String message) {
    super(message);
    this.earliest = earliest;
  }

  /** Returns the earliest height that one of them keeps, by its own word. */
  public long earliest() {
    return earliest;
  }
}
