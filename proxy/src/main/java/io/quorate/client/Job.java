package io.quorate.client;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.Failure;
import java.util.Optional;

/**
 * A job, as a signed state proves it to be.
 *
 * @param call the call as text
 * @param code the SHA-256 of its module, in hex
 * @param inputHeight the block after which it reads the tree
 * @param fuel what it used, or 0 unless it is done or has failed
 * @param result present if it is done
 * @param failure why it has ended without a result, or why its result could not be stored at its
 *     key
 */
public record Job(
    String id,
    Status status,
    String call,
    String code,
    long inputHeight,
    long fuel,
    Optional<Bytes> result,
    Optional<Failure> failure) {
  /** Every status but the first is final. */
  public enum Status {
    /** It waits for its turn, or is running. */
    PENDING,
    DONE,
    /** The validators agree that it exited with an error, broke a rule, or ran out of fuel. */
    FAILED,
    CANCELLED,
    /** Its deadline passed before more than 2/3 of the validators had agreed. */
    EXPIRED
  }
}
