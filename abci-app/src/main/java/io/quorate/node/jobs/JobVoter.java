package io.quorate.node.jobs;

import io.quorate.client.QuorateException;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.JobVote;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a validator's word on jobs to the chain: its vote, the outcome that a quorum has agreed on,
 * and that a deadline has passed.
 */
final class JobVoter {
  private static final Logger LOG = LoggerFactory.getLogger(JobVoter.class);

  /**
   * An outcome of this size goes with every vote, which saves a block. A larger one is sent once,
   * when a quorum has voted for it.
   */
  private static final int SMALL_OUTCOME_BYTES = 512;

  /** What any one validator can do, each does this long after the one before it. */
  private static final Duration TURN = Duration.ofSeconds(2);

  private static final Duration AGAIN = Duration.ofSeconds(5);
  private static final long FUEL = 400_000;

  /** For an outcome that is large, or that has not gone through before. */
  private static final long AMPLE_FUEL = 12_000_000;

  private enum Duty {
    VOTE,
    DELIVER,
    EXPIRE
  }

  private record Task(long job, Duty duty) {}

  private record Attempt(Deadline due, boolean first) {}

  private final SigningKey key;
  private final Consumer<Command> sender;
  private final Scheduler scheduler;
  private final Map<Task, Attempt> attempts = new HashMap<>();

  /** Takes what signs and sends a command. */
  JobVoter(SigningKey key, Consumer<Command> sender, Scheduler scheduler) {
    this.key = key;
    this.sender = sender;
    this.scheduler = scheduler;
  }

  JobVote vote(JobDefinition job, JobOutcome outcome) {
    return JobVote.sign(job.number(), job.digest(), outcome.summary(), key);
  }

  /** Sends whatever is due, without waiting. */
  void look(JobView view, Optional<JobOutcome> own, boolean overdue, Instant now) {
    JobRecord record = view.record();
    if (!view.validators().keys().contains(key.publicKey()) || !record.takesVotes(now)) {
      return;
    }
    if (record.isPending() && overdue) {
      attempt(
          view,
          Duty.EXPIRE,
          first -> Command.of(new JobStatement.Cancel(view.job().id())).withFuel(FUEL));
    } else if (own.isPresent() && view.voteOf(key.publicKey()).isEmpty()) {
      attempt(
          view,
          Duty.VOTE,
          first ->
              command(
                  view.job(),
                  own.get(),
                  own.get().encode().getSerializedSize() <= SMALL_OUTCOME_BYTES,
                  first));
    } else if (own.isPresent()
        && record.isPending()
        && JobRecord.isAgreed(own.get().summary(), view.votes(), view.validators())) {
      attempt(view, Duty.DELIVER, first -> command(view.job(), own.get(), true, false));
    }
  }

  void forget(long job) {
    attempts.keySet().removeIf(task -> task.job() == job);
  }

  private Command command(
      JobDefinition job, JobOutcome outcome, boolean withOutcome, boolean frugal) {
    return Command.of(
            new JobStatement.Vote(
                vote(job, outcome), Optional.of(outcome).filter(unused -> withOutcome)))
        .withFuel(frugal || !withOutcome ? FUEL : AMPLE_FUEL);
  }

  private void attempt(JobView view, Duty duty, Function<Boolean, Command> command) {
    Task task = new Task(view.job().number(), duty);
    Attempt attempt =
        attempts.computeIfAbsent(
            task,
            unused -> new Attempt(scheduler.deadline(TURN.multipliedBy(turn(view, duty))), true));
    if (attempt.due().hasPassed()) {
      attempts.put(
          task,
          new Attempt(
              scheduler.deadline(
                  duty == Duty.VOTE
                      ? AGAIN
                      : TURN.multipliedBy(view.validators().members().size())),
              false));
      scheduler.execute(
          () -> {
            try {
              sender.accept(command.apply(attempt.first()));
            } catch (QuorateException e) {
              LOG.debug("The word on job {} will be sent again. {}", task.job(), e.getMessage());
            }
          });
    }
  }

  /** Those who have voted are alive, and so take the first turns. */
  private int turn(JobView view, Duty duty) {
    return duty == Duty.VOTE
        ? 0
        : Stream.concat(view.cast().map(JobVote::signer), view.validators().keys().stream())
            .distinct()
            .toList()
            .indexOf(key.publicKey());
  }
}
