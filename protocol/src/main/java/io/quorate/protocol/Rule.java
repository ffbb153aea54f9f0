package io.quorate.protocol;

/** What a node's answer must satisfy. docs/trust.md explains each. */
public enum Rule {
  /** The bytes have the one valid form. */
  WELL_FORMED,
  /** The header is of the trusted chain. */
  SAME_CHAIN,
  /** The header is the one that was asked for. */
  ASKED_HEIGHT,
  /** The commit is for this very header. */
  COMMIT_MATCHES_HEADER,
  /** The trust root, or a handover from it, names the header's validators. */
  KNOWN_VALIDATORS,
  /** The commit has one place for each validator, and nobody fills another's. */
  ONE_VOTE_EACH,
  /** More than 2/3 of the power signed. */
  QUORUM,
  /** The trust was used or renewed within the trusting period. */
  TRUSTING_PERIOD,
  /**
   * The state is no older than the validators' read index, or for a stale read than its age limit.
   */
  FRESH,
  /** The header is no older than any that the profile has seen. */
  NO_GOING_BACK,
  /** No checked verdict shows the header, or one before it, to be false or forked. */
  NOT_CONVICTED,
  /** A verdict or a receipt says what its evidence proves, no more and no less. */
  FOLLOWS_FROM_EVIDENCE,
  /** The proof hashes to the signed app hash. */
  PROOF_ROOT,
  /** The proof hides nothing in the ranges that were asked for. */
  PROOF_COMPLETE,
  /** The shard owned the keys, and had no lock on them, under that same root. */
  OWNED,
  /** A long value, or a transaction's outcomes, hash to what their leaf holds. */
  ATTACHMENT,
  /** A block's transactions, or their results, hash to what the header holds. */
  BLOCK_CONTENT
}
