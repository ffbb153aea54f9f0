package io.quorate.protocol;

import java.util.List;

/**
 * A version of the rules by which blocks run, and all that differs between the versions. Every
 * release keeps them all, unchanged, so that stored chains, receipts and verdicts replay.
 */
public enum Rules {
  V1(1),
  V2(2);

  public static final Rules NEWEST = V2;

  private final int version;

  Rules(int version) {
    this.version = version;
  }

  /**
   * Throws {@link OutdatedReleaseException} for a later version. A version that is not stated, and
   * so is 0, is the first.
   */
  public static Rules of(long version) {
    if (version < 0 || version > NEWEST.version) {
      throw new OutdatedReleaseException(version, Release.THIS, List.of());
    }
    return version <= V1.version ? V1 : V2;
  }

  public int version() {
    return version;
  }

  /** Whether these rules can run what those have brought. */
  public boolean includes(Rules other) {
    return version >= other.version;
  }

  /**
   * Whether a call names its code, and that code writes only with its own grants and with what it
   * is lent. Before, it had all of its caller's.
   */
  public boolean confinesFunctions() {
    return includes(V2);
  }

  /** Whether a command's outcome lists the keys that its functions wrote. */
  public boolean recordsFunctionWrites() {
    return includes(V2);
  }

  /** Whether a key can be granted the call of one function, and needs some right to call any. */
  public boolean hasCallGrants() {
    return includes(V2);
  }

  /**
   * Whether the shard that owns a key decides who may lock and write it. Before, the coordinator
   * decided, and anyone could lock.
   */
  public boolean ownerDecidesRights() {
    return includes(V2);
  }

  public boolean removedAdminLosesGrants() {
    return includes(V2);
  }

  /** Whether a module may use WASI, may be kept compiled, and may be deployed for jobs alone. */
  public boolean hasJobs() {
    return includes(V2);
  }

  /**
   * Whether a transaction that deploys counts twice against its block's fuel. A compiler that is
   * still cold would need too long for two of the largest modules.
   */
  public boolean deploymentsWeighDouble() {
    return includes(V2);
  }

  /** Returns how the machine judges the votes in another shard's headers. */
  public VoteRule votes() {
    return includes(V2) ? VoteRule.ENGINE : VoteRule.STRICT;
  }

  public int mostValidators() {
    return includes(V2) ? Limits.VOTING_VALIDATORS : Limits.VALIDATORS;
  }
}
