package io.quorate.protocol;

/**
 * Which signatures count as a validator's vote. The two rules agree on every signature that an
 * honest signer makes, and differ on a few that a validator can craft with its own key.
 */
public enum VoteRule {
  /** ZIP-215, by which the engine decides blocks. */
  ENGINE,
  /**
   * The rule for all other signatures. Rules 1 judge votes by it, and so did the verdicts of their
   * release.
   */
  STRICT;

  public boolean accepts(PublicKey key, Bytes vote, Bytes signature) {
    // Whatever passes the quick, strict check passes ZIP-215 too.
    return key.signed(vote, signature) || (this == ENGINE && Zip215.verify(key, vote, signature));
  }
}
