package io.quorate.protocol.state;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.JobVote;
import io.quorate.protocol.wire.JobWire;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the state keeps of a job, beside its call, its votes and its outcome.
 *
 * @param endedHeight 0 while it is pending
 * @param outcome present if a quorum has agreed on one
 * @param unwritten why its result could not be written to its key, if so
 */
public record JobRecord(
    JobDefinition definition,
    Status status,
    long endedHeight,
    Instant endedTime,
    Optional<JobOutcome.Summary> outcome,
    Optional<Failure> unwritten) {
  /** Each is stored as its position. */
  public enum Status {
    PENDING,
    DONE,
    FAILED,
    CANCELLED,
    EXPIRED;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A vote, with the block that recorded it. */
  public record RecordedVote(JobVote vote, long height) {
    public static RecordedVote read(Leaf leaf) {
      var wire = Messages.parse(JobWire.RecordedVote.parser(), leaf.record(), "vote's record");
      return new RecordedVote(JobVote.decode(wire.getVote()), wire.getHeight());
    }

    public Leaf toLeaf() {
      return new Leaf(
          SystemKeys.jobVote(vote.number(), vote.signer()),
          Bytes.of(
              JobWire.RecordedVote.newBuilder().setVote(vote.encode()).setHeight(height).build()));
    }
  }

  public static JobRecord pending(JobDefinition definition) {
    return new JobRecord(
        definition, Status.PENDING, 0, Instant.EPOCH, Optional.empty(), Optional.empty());
  }

  @SuppressWarnings("EnumOrdinal")
  public static JobRecord read(Leaf leaf) {
    var wire = Messages.parse(JobWire.Job.parser(), leaf.record(), "job record");
    if (Integer.compareUnsigned(wire.getStatus(), Status.values().length) >= 0) {
      throw new VerificationException(Rule.WELL_FORMED, "The job's status is unknown.");
    }
    JobDefinition definition = JobDefinition.decode(wire.getDefinition());
    return new JobRecord(
        definition,
        Status.values()[wire.getStatus()],
        wire.getEndedHeight(),
        Instant.ofEpochMilli(wire.getEndedTime()),
        Optional.of(wire.getOutcome())
            .filter(digest -> !digest.isEmpty())
            .map(digest -> new JobOutcome.Summary(Hash.from(Bytes.of(digest)), wire.getFuel())),
        definition
            .out()
            .filter(key -> wire.getUnwritten() != 0)
            .map(key -> new Failure(wire.getUnwritten(), key.toString(), 0)));
  }

  public static Optional<JobRecord> in(Trie state, long number) {
    return Optional.ofNullable(state.find(SystemKeys.job(number))).map(JobRecord::read);
  }

  /**
   * Returns the number in the leaf of a job's id, or in that of the last job; or 0 if there is no
   * such leaf.
   */
  public static long number(@Nullable Leaf leaf) {
    return leaf == null ? 0 : new ByteReader(leaf.record(), "job's number").u64();
  }

  /**
   * Whether more than 2/3 of the power have voted for an outcome. Only those who are validators now
   * count.
   */
  public static boolean isAgreed(
      JobOutcome.Summary outcome, List<RecordedVote> votes, ValidatorSet validators) {
    return validators.isQuorum(
        validators.powerOf(
            votes.stream()
                .map(RecordedVote::vote)
                .filter(vote -> vote.outcome().equals(outcome))
                .map(JobVote::signer)
                .toList()));
  }

  public boolean isPending() {
    return status == Status.PENDING;
  }

  /** Whether a vote is still recorded. A late one decides nothing, but a wrong one is evidence. */
  public boolean takesVotes(Instant now) {
    return isPending()
        || (outcome.isPresent() && !now.isAfter(endedTime.plusSeconds(Limits.LATE_VOTE_SECONDS)));
  }

  @SuppressWarnings("EnumOrdinal")
  public Leaf toLeaf() {
    var wire =
        JobWire.Job.newBuilder()
            .setDefinition(definition.encode())
            .setStatus(status.ordinal())
            .setEndedHeight(endedHeight)
            .setEndedTime(endedTime.toEpochMilli());
    outcome.ifPresent(
        agreed -> wire.setOutcome(agreed.digest().toByteString()).setFuel(agreed.fuel()));
    unwritten.ifPresent(failure -> wire.setUnwritten(failure.code()));
    return new Leaf(SystemKeys.job(definition.number()), Bytes.of(wire.build()));
  }
}
