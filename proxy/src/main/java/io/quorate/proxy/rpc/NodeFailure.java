package io.quorate.proxy.rpc;

/** A node gave no answer, or said that it has none. That is not a lie. */
public final class NodeFailure extends RuntimeException {
  private final boolean passing;

  public NodeFailure(String message, boolean passing) {
    super(message);
    this.passing = passing;
  }

  /** Whether the node is up and may have the answer in a moment. */
  public boolean isPassing() {
    return passing;
  }
}
