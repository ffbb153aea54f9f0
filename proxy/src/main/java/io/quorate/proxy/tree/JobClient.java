package io.quorate.proxy.tree;

import io.quorate.client.Job;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Finds, follows and cancels jobs. A job lives on the shard that it reads. */
public record JobClient(TreeClient tree) {
  public static final int MOST_LISTED = 1_000;

  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  /**
   * The validators prove a job expired soon after its deadline. If they do not, nothing more will
   * come of waiting.
   */
  private static final Duration PAST_DEADLINE = Duration.ofMinutes(2);

  /**
   * Returns the id of the job that an applied command submitted. After a repeat of a request id,
   * that is not the command's own.
   */
  public static String idOf(ProvedWrite submitted) {
    return submitted.orThrow().outcome().value().text();
  }

  /**
   * Returns the job, or empty if every shard proves that it has none. One shard's proof that it has
   * is enough.
   */
  public Optional<ProvedJob> find(String id, ReadConsistency consistency) {
    CommandId parsed = CommandId.parse(id);
    Collection<CompletableFuture<Optional<ProvedJob>>> answers =
        tree.shards()
            .attemptEach(
                tree.shardsRead(consistency),
                shard -> ProvedJob.find(consistency.stateOf(tree.shards().get(shard)), parsed))
            .values();
    return answers.stream()
        .flatMap(answer -> Futures.result(answer).flatMap(found -> found).stream())
        .findAny()
        .or(
            () ->
                answers.stream()
                    .flatMap(answer -> tree.main().scheduler().join(answer).stream())
                    .findAny());
  }

  /** As {@link #find}, for a job that must be there. */
  public ProvedJob get(String id) {
    return find(id, ReadConsistency.LINEARIZABLE)
        .orElseThrow(() -> new InputException("%s", absence(id)));
  }

  /**
   * Returns the job that an applied command submitted, as the state that proved the command has it.
   */
  public ProvedJob submittedBy(ProvedWrite submitted) {
    String id = idOf(submitted);
    try {
      return ProvedJob.find(
              tree.shards().get(submitted.shard()).after(submitted), CommandId.parse(id))
          .orElseThrow(() -> new InputException("%s", absence(id)));
    } catch (UnreachableException e) {
      throw new OutcomeUnknownException(
          id,
          null,
          "The job was submitted, but no node shows it just now. Do not repeat it. Run: quorate job"
              + " wait "
              + id);
    }
  }

  public static String absence(String id) {
    return Failure.of(Code.NO_SUCH_JOB, CommandId.parse(id).withoutChain().toString(), 0).message()
        + " 'quorate job ls' lists the jobs.";
  }

  /** Returns the pending jobs and the newest ones of each shard, the newest first. */
  public List<ProvedJob> list(Collection<ProvedState> states, int newest) {
    if (newest < 1 || newest > MOST_LISTED) {
      throw new InputException("From 1 to %,d jobs can be listed, not %d.", MOST_LISTED, newest);
    }
    return states.stream()
        .flatMap(state -> ProvedJob.newest(state, newest).stream())
        .sorted(Comparator.comparing((ProvedJob job) -> job.definition().time()).reversed())
        .toList();
  }

  /**
   * Returns a job once it has ended, or as it was last seen if the time runs out. It shows each
   * look at the pending job to a listener.
   */
  public ProvedJob await(ProvedJob job, Duration most, Consumer<ProvedJob> listener) {
    ChainClient chain = tree.shards().get(job.state().shard());
    Duration left = Duration.between(chain.environment().now(), job.definition().deadline());
    Deadline deadline =
        chain
            .scheduler()
            .deadline(most)
            .orSooner(PAST_DEADLINE.plus(left.isNegative() ? Duration.ZERO : left));
    long began = chain.scheduler().nanoTime();
    ProvedJob seen = job;
    // A pause is a tenth of the time so far, so a short job is noticed soon and a long one costs
    // little.
    while (seen.record().isPending()
        && deadline.pause(
            Collections.min(
                List.of(
                    LONGEST_PAUSE,
                    FIRST_PAUSE.plus(chain.scheduler().since(began).dividedBy(10)))))) {
      try {
        seen = ProvedJob.find(chain.read(), job.definition().id()).orElse(seen);
        Optional.of(seen).filter(now -> now.record().isPending()).ifPresent(listener);
      } catch (UnreachableException restarting) {
        // The job outlasts that.
      }
    }
    return seen;
  }

  /** Says why a wait has ended while the job has not. */
  public static OutcomeUnknownException stillPending(ProvedJob job) {
    String id = job.definition().id().toString();
    return new OutcomeUnknownException(
        id,
        null,
        "The job was still pending at height "
            + job.state().height()
            + ". Wait for it with: quorate job wait "
            + id);
  }

  public ProvedWrite cancel(ProvedJob job) {
    return tree.writer()
        .on(job.state().shard())
        .write(Command.of(new JobStatement.Cancel(job.definition().id())));
  }

  static Job toApi(ProvedJob job) {
    JobDefinition definition = job.definition();
    return new Job(
        definition.id().toString(),
        Job.Status.valueOf(job.record().status().name()),
        job.call().toString(),
        definition.function().code().toString(),
        definition.inputHeight(),
        job.record().outcome().map(JobOutcome.Summary::fuel).orElse(0L),
        job.outcome().filter(outcome -> outcome.failure() == null).map(JobOutcome::result),
        job.failure().or(job.record()::unwritten));
  }
}
