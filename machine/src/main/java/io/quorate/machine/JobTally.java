package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.JobVote;
import java.util.Optional;

/**
 * Records the validators' votes on a job, and gives the job its outcome once more than 2/3 of their
 * power agree.
 */
record JobTally(JobQueue queue) {
  /** Checking a signature. */
  private static final int SIGNATURE_FUEL = 10_000;

  /** Returns the job's status after the vote. A validator's first vote is the one that counts. */
  JobRecord.Status count(JobStatement.Vote statement) {
    MeteredState view = queue.view();
    JobVote vote = statement.vote();
    JobRecord job =
        queue
            .find(vote.number())
            .filter(found -> found.definition().digest().equals(vote.definition()))
            .orElseThrow(() -> new CommandFailure(Code.NO_SUCH_JOB, vote.number()));
    view.charge(SIGNATURE_FUEL);
    if (SystemRecords.power(view.find(SystemKeys.validator(vote.signer()))).getPower() == 0
        || !vote.isSigned()) {
      throw new CommandFailure(Code.BAD_VOTE, "");
    }
    if (job.isPending() && queue.isOverdue(job)) {
      return queue.end(job, JobRecord.Status.EXPIRED, Optional.empty(), Optional.empty());
    }
    if (job.takesVotes(queue.block().time())
        && view.find(SystemKeys.jobVote(vote.number(), vote.signer())) == null) {
      view.put(new JobRecord.RecordedVote(vote, queue.block().height()).toLeaf());
    }
    return statement
        .outcome()
        .filter(outcome -> job.isPending() && isAgreed(vote))
        .map(outcome -> settle(job, outcome))
        .orElse(job.status());
  }

  private boolean isAgreed(JobVote vote) {
    MeteredState view = queue.view();
    return JobRecord.isAgreed(
        vote.outcome(),
        view.scan(SystemKeys.jobVotes(vote.number()), Long.MAX_VALUE).stream()
            .map(JobRecord.RecordedVote::read)
            .toList(),
        Roster.of(view.scan(Range.under(SystemKeys.VALIDATORS), Long.MAX_VALUE)).set());
  }

  /**
   * A lock on the result's key passes, so the job stays pending until the outcome is brought again.
   */
  private JobRecord.Status settle(JobRecord job, JobOutcome outcome) {
    Optional<Failure> unwritten =
        job.definition()
            .out()
            .filter(key -> outcome.failure() == null)
            .flatMap(key -> write(job.definition(), key, outcome.result()));
    if (unwritten.filter(failure -> failure.is(Code.LOCKED)).isPresent()) {
      return job.status();
    }
    queue
        .view()
        .putBlob(SystemKeys.jobOutcome(job.definition().number()), Bytes.of(outcome.encode()));
    return queue.end(
        job,
        outcome.failure() == null ? JobRecord.Status.DONE : JobRecord.Status.FAILED,
        Optional.of(outcome.summary()),
        unwritten);
  }

  /**
   * Returns why not, if the submitter has lost the right, or the key is locked or has moved. Those
   * are found before anything is written.
   */
  private Optional<Failure> write(JobDefinition job, KeyPath key, Bytes result) {
    try {
      queue.tree().putResult(job, key, result);
      return Optional.empty();
    } catch (CommandFailure e) {
      if (e.failure().is(Code.OUT_OF_FUEL)) {
        throw e;
      }
      return Optional.of(e.failure());
    }
  }
}
