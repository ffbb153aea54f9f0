package io.quorate.protocol;

/** Every limit that a user can meet. docs/limits.md lists them. */
public final class Limits {
  public static final int NAME_BYTES = 255;
  public static final int PATH_BYTES = 1_024;
  public static final int PATH_NAMES = 32;
  public static final int VALUE_BYTES = 512 * 1_024;
  public static final int INTEGER_DIGITS = 4_096;

  public static final int OPERATION_NAME_BYTES = 64;
  public static final int CALL_DEPTH = 16;
  public static final int CALL_ARGUMENTS = 1_000;
  public static final int COMMAND_PARTS = 1_000;
  public static final int ENVELOPE_COMMANDS = 1_000;

  /** In base64, this fits the engine's RPC body of 1,000,000 bytes. */
  public static final int TRANSACTION_BYTES = 700_000;

  public static final int LIFETIME_SECONDS = 600;
  public static final int RECORDS_KEPT = 100_000;
  public static final int REQUEST_ID_BYTES = 255;
  public static final int REQUEST_ID_SECONDS = 24 * 60 * 60;
  public static final int KEYS_AT_ONCE = 256;

  public static final long LEAST_FUEL = 2_000;
  public static final long PLAIN_TEXT_FUEL = 100_000;
  public static final long TRANSACTION_FUEL = 32_000_000;
  public static final long BLOCK_FUEL = 64_000_000;

  /**
   * The transactions that a node puts into one block. The proposer must send them to every peer
   * before its turn ends, so this is hardly more than the largest transaction.
   */
  public static final int PROPOSAL_BYTES = 750_000;

  public static final int FUNCTION_BYTES = 512 * 1_024;

  /** Of 64 KiB each. */
  public static final int FUNCTION_PAGES = 256;

  public static final int FUNCTION_DEPTH = 1_000;
  public static final int FUNCTION_LOAD_FUEL = 24_000_000;
  public static final int FUNCTION_MESSAGE_BYTES = 256;

  /** How much of a program's standard error a failure keeps. */
  public static final int STANDARD_ERROR_BYTES = 1_024;

  /** The load fuel of all the modules that nodes keep compiled. */
  public static final long KEPT_LOAD_FUEL = 500_000_000;

  public static final int JOB_MODULE_BYTES = 8 << 20;
  public static final int UPLOAD_PART_BYTES = 512 * 1_024;
  public static final int JOB_PAGES = 4_096;
  public static final int JOB_DEPTH = 4_000;
  public static final long JOB_FUEL = 50_000_000_000_000L;
  public static final int JOB_SECONDS = 24 * 60 * 60;

  /** What a job may read, as bytes of proof. That leaves room in a report for all else. */
  public static final int JOB_READ_PROOF_BYTES = 180_000_000;

  public static final int PENDING_JOBS = 256;
  public static final int PENDING_JOBS_OF_SIGNER = 16;
  public static final int JOBS_KEPT = 10_000;

  /** For how long after a job has ended a validator's vote is still recorded. */
  public static final int LATE_VOTE_SECONDS = 600;

  public static final int QUERY_RANGES = 256;
  public static final int PAGE_LEAVES = 1_000;
  public static final int CURSOR_BYTES = 2 * PATH_BYTES;

  /** A page ends with the leaf that takes it past this size. */
  public static final int PAGE_BYTES = 1_000_000;

  /** A history has a part for each time that its directory moved between shards. */
  public static final int RECEIPT_PARTS = 256;

  public static final int RECEIPT_PROOF_BYTES = 16_000_000;
  public static final int REPLY_BYTES = 32_000_000;

  /** What a header may name. A chain cannot really have as many: the engine stops past 936. */
  public static final int VALIDATORS = 1_000;

  /**
   * Each validator is linked to every other, and the engine keeps 4.5 kB of each block for its
   * vote.
   */
  public static final int VOTING_VALIDATORS = 100;

  public static final long POWER = 1_000_000;

  /** Of the largest validator set, these make some 8,000,000 bytes. */
  public static final int HANDOVERS_AT_ONCE = 40;

  /**
   * Three times what a block's fuel can read, which leaves room for the records that it looks up
   * and drops.
   */
  public static final int EVIDENCE_BYTES = 200_000_000;

  /** The evidence in base64, and its summary. */
  public static final int VERDICT_BYTES = 270_000_000;

  /** Twice what a block's fuel can pass. */
  public static final int PROOF_FORKS = 4_000_000;

  public static final int SHARDS = 16;
  public static final int SHARD_NODES = 16;
  public static final int HOLDS = 1_000;

  /** What a command may read of other shards, and what it may write there. */
  public static final int CROSSING_BYTES = 600_000;

  /** How long an envelope that takes locks may live. */
  public static final int LOCK_SECONDS = 60;

  private Limits() {}

  /** Refuses a count past its limit, as in "The path has 40 names; the limit is 32." */
  public static void check(String subject, long count, String unit, long limit) {
    if (count > limit) {
      throw new InputException("%s has %,d %s; the limit is %,d.", subject, count, unit, limit);
    }
  }
}
