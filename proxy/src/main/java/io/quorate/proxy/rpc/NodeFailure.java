package io.quorate.proxy.rpc;

import java.util.OptionalLong;

/** A node gave no answer, or said that it has none. That is not a lie. */
public final class NodeFailure extends RuntimeException {
  private static final String OUTDATED =
      "It runs a release of Quorate that is too old for linearizable reads. Upgrade the nodes, or"
          + " read with --stale.";

  private final boolean passing;

  private final OptionalLong earliest;

  public NodeFailure(String message, boolean passing) {
    this(message, passing, OptionalLong.empty());
  }

  private NodeFailure(String message, boolean passing, OptionalLong earliest) {
    super(message);
    this.passing = passing;
    this.earliest = earliest;
  }

  /** Whether the node runs a release that does not know the question. */
  public boolean isOutdated() {
    return OUTDATED.equals(getMessage());
  }

  static NodeFailure outdated() {
    return new NodeFailure(OUTDATED, false);
  }

  static NodeFailure notKept(long earliest) {
    return new NodeFailure(
        "It says that it keeps the heights from " + earliest + " on.",
        false,
        OptionalLong.of(earliest));
  }

  /** Returns the earliest height that the node keeps, if it was asked for an earlier one. */
  OptionalLong earliest() {
    return earliest;
  }

  /** Whether the node is up and may have the answer in a moment. */
  boolean isPassing() {
    return passing;
  }
}
