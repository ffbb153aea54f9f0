package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.CommandCodec;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes jobs in and ends them, as one command sees them. */
record JobQueue(MeteredState view, Rights rights, KeyTree tree, String chainId, Block block) {
  /** A job's record stays at least this long past its deadline, however many follow it. */
  private static final Duration KEPT_FOR = Duration.ofDays(1);

  /** Each new job may drop this many old ones, so a backlog shrinks. */
  private static final int MOST_DROPS = 2;

  void submit(JobStatement.Submit submit, CommandId id) {
    // Plain text cannot submit.
    PublicKey signer = requireNonNull(rights.signer());
    Deployed function = checkedFunction(submit.call().name());
    checkKeys(submit);
    checkRoom(signer);
    if (view.find(SystemKeys.jobId(id)) != null) {
      throw new CommandFailure(Code.SECOND_JOB, "");
    }
    long number = JobRecord.number(view.find(SystemKeys.LAST_JOB)) + 1;
    Bytes call = Bytes.of(CommandCodec.encode(submit.call()));
    // From the envelope's expiry, as the block's own time may be behind.
    Instant from =
        Collections.min(
            List.of(id.envelope().expiresAt(), block.time().plusSeconds(Limits.LIFETIME_SECONDS)));
    view.store(
        JobRecord.pending(
                new JobDefinition(
                    chainId,
                    number,
                    id,
                    signer,
                    new Outcome.Called(function.name(), function.code()),
                    Hash.of(call),
                    block.height() - 1,
                    view.baseRoot(),
                    block.time(),
                    from.plusSeconds(submit.seconds()),
                    submit.fuel(),
                    submit.out()))
            .toLeaf());
    view.putBlob(SystemKeys.jobCall(number), call);
    view.store(new Leaf(SystemKeys.queuedJob(number), signer.bytes()));
    Bytes numbered = new ByteWriter().u64(number).toBytes();
    view.put(new Leaf(SystemKeys.jobId(id), numbered));
    view.put(new Leaf(SystemKeys.LAST_JOB, numbered));
    dropBelow(number - Limits.JOBS_KEPT);
  }

  JobRecord.Status cancel(CommandId id) {
    JobRecord job =
        find(JobRecord.number(view.find(SystemKeys.jobId(id))))
            .orElseThrow(() -> new CommandFailure(Code.NO_SUCH_JOB, id));
    PublicKey signer = requireNonNull(rights.signer());
    if (!job.isPending()) {
      throw new CommandFailure(Code.JOB_OVER, job.status().label());
    } else if (isOverdue(job)) {
      return end(job, JobRecord.Status.EXPIRED, Optional.empty(), Optional.empty());
    } else if (!signer.equals(job.definition().signer()) && !rights.isAdmin(signer)) {
      throw new CommandFailure(Code.NOT_SUBMITTER, "");
    }
    return end(job, JobRecord.Status.CANCELLED, Optional.empty(), Optional.empty());
  }

  Optional<JobRecord> find(long number) {
    return Optional.ofNullable(view.find(SystemKeys.job(number))).map(JobRecord::read);
  }

  boolean isOverdue(JobRecord job) {
    return job.definition().isOverdue(chainId, block.time());
  }

  /** Returns the status. */
  JobRecord.Status end(
      JobRecord job,
      JobRecord.Status status,
      Optional<JobOutcome.Summary> outcome,
      Optional<Failure> unwritten) {
    view.put(
        new JobRecord(job.definition(), status, block.height(), block.time(), outcome, unwritten)
            .toLeaf());
    view.discard(SystemKeys.queuedJob(job.definition().number()));
    return status;
  }

  /**
   * The job will find its module in the state before this block, so that is where the name is
   * looked up.
   */
  private Deployed checkedFunction(String name) {
    Leaf leaf = view.base(SystemKeys.function(name));
    if (leaf == null) {
      throw new CommandFailure(Code.NO_SUCH_FUNCTION, name);
    } else if (!rights.maySubmitJobs(name)) {
      throw new CommandFailure(Code.FORBIDDEN_JOB, name);
    }
    Deployed function = Deployed.read(leaf);
    rights.checkCall(function);
    return function;
  }

  /** What is sure to fail is refused now, and not after its turn in the queue. */
  private void checkKeys(JobStatement.Submit submit) {
    for (Expression argument : submit.call().arguments()) {
      if (argument instanceof Expression.Key key) {
        tree.checkAtHome(key.path());
        if (Entry.of(view.base(key.path().key())).value() == null) {
          throw new CommandFailure(Code.ABSENT, key.path());
        }
      }
    }
    submit.out().ifPresent(tree::checkAtHome);
    submit.out().ifPresent(rights::checkWrite);
  }

  private void checkRoom(PublicKey signer) {
    List<Leaf> pending = view.scan(Range.under(SystemKeys.JOB_QUEUE), Limits.PENDING_JOBS);
    if (pending.stream().filter(job -> job.record().equals(signer.bytes())).count()
        >= Limits.PENDING_JOBS_OF_SIGNER) {
      throw new CommandFailure(Code.TOO_MANY_JOBS, "The signer", Limits.PENDING_JOBS_OF_SIGNER);
    } else if (pending.size() >= Limits.PENDING_JOBS) {
      throw new CommandFailure(Code.TOO_MANY_JOBS, "The chain", Limits.PENDING_JOBS);
    }
  }

  private void dropBelow(long bound) {
    for (Leaf leaf :
        bound < 1
            ? List.<Leaf>of()
            : view.scan(new Range(SystemKeys.JOBS, SystemKeys.job(bound + 1)), MOST_DROPS)) {
      JobDefinition old = JobRecord.read(leaf).definition();
      if (old.deadline().plus(KEPT_FOR).isBefore(block.time())) {
        long number = old.number();
        view.scan(SystemKeys.jobVotes(number), Long.MAX_VALUE)
            .forEach(vote -> view.delete(vote.key()));
        Stream.of(
                leaf.key(),
                SystemKeys.jobId(old.id()),
                SystemKeys.jobCall(number),
                SystemKeys.jobOutcome(number),
                SystemKeys.queuedJob(number))
            .forEach(view::discard);
      }
    }
  }
}
