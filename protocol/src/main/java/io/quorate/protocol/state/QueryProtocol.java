package io.quorate.protocol.state;

/** The paths and the reply codes of {@code /abci_query}. The messages are in query.proto. */
public final class QueryProtocol {
  public static final String PATH = "quorate.query.v1";

  /** Takes the queries that are in reverse, which an older release would answer forwards. */
  public static final String REVERSE_PATH = "quorate.query.v2";

  /** Gives the proofs of the first differences between two states. */
  public static final String DIFF_PATH = "quorate.diff.v1";

  /**
   * Gives the node's signed claim on the query's height, or on its newest if it is not that far.
   */
  public static final String CLAIM_PATH = "quorate.claim.v1";

  /** Gives the first handovers from the query's height on. */
  public static final String HANDOVERS_PATH = "quorate.handovers.v1";

  /** Gives what the node says of its lanes. */
  public static final String LANES_PATH = "quorate.lanes.v1";

  /** Gives validators' signed word on how far the chain is, for a linearizable read. */
  public static final String READ_INDEX_PATH = "quorate.read-index.v1";

  /** Gives the address of the Judge that the node reports to, as text, or nothing. */
  public static final String JUDGE_PATH = "quorate.judge.v1";

  public static final int MALFORMED = 1;

  /** The node has not reached that height. */
  public static final int NOT_YET = 2;

  /** The node does not keep that height. The reply's height is the earliest that it does keep. */
  public static final int NOT_KEPT = 3;

  /** The key that a plain query named has no value. */
  public static final int ABSENT = 4;

  private QueryProtocol() {}
}
