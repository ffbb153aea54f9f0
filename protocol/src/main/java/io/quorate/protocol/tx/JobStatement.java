package io.quorate.protocol.tx;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.wire.TxWire;
import java.time.Duration;
import java.util.Optional;

/** A step in the life of a job, which is a call that runs beside consensus. */
public sealed interface JobStatement extends Statement {
  @Override
  default Rules rules() {
    return Rules.V2;
  }

  /**
   * Queues a call on the state before this block, and yields the job's id.
   *
   * @param out the key for its result, if it is to be stored
   * @param seconds how long the validators have to agree on its outcome
   */
  record Submit(Expression.Call call, Optional<KeyPath> out, long fuel, long seconds)
      implements JobStatement {
    /** Some minutes of work. */
    public static final long USUAL_FUEL = 1_000_000_000_000L;

    public static final Duration USUAL_DEADLINE = Duration.ofHours(6);

    public Submit {
      if (call.depth() > 1) {
        throw new InputException(
            "A job's arguments are keys and quoted values, not calls. Store that call's result in a"
                + " key first.");
      } else if (out.filter(KeyPath::isRoot).isPresent()) {
        throw new InputException(
            "The root of the tree cannot take a job's result. Name a key beneath it.");
      } else if (fuel < Limits.LEAST_FUEL || fuel > Limits.JOB_FUEL) {
        throw new InputException(
            "A job's fuel must be from %,d to %,d, not %,d.",
            Limits.LEAST_FUEL, Limits.JOB_FUEL, fuel);
      } else if (seconds < 1 || seconds > Limits.JOB_SECONDS) {
        throw new InputException(
            "A job's deadline must be from 1 second to %d hours away, not %,d seconds.",
            Limits.JOB_SECONDS / 3_600, seconds);
      }
    }

    /** Takes the usual fuel and deadline, and no key for the result. */
    public Submit(Expression.Call call) {
      this(call, Optional.empty(), USUAL_FUEL, USUAL_DEADLINE.toSeconds());
    }

    /** Returns the key on which a grant is needed to submit jobs of a function. */
    public static KeyPath guardedBy(String function) {
      return KeyPath.parse("job/" + function);
    }

    @Override
    public String toString() {
      return "job submit "
          + call
          + out.map(key -> " --out " + key.word()).orElse("")
          + " --fuel "
          + fuel
          + " --deadline "
          + seconds
          + "s";
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.submitJob(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setSubmitJob(
              TxWire.SubmitJob.newBuilder()
                  .setCall(CommandCodec.encode(call))
                  .setOut(out.map(KeyPath::toString).orElse(""))
                  .setFuel(fuel)
                  .setSeconds((int) seconds))
          .build();
    }

    @Override
    public Optional<Expression> computation() {
      return Optional.of(call);
    }

    @Override
    public Optional<KeyAccess> target() {
      return out.map(KeyAccess::value);
    }
  }

  /**
   * Ends a pending job, and yields its new status. Once its deadline has passed anyone may send
   * this, and the job is then expired.
   */
  record Cancel(CommandId job) implements JobStatement {
    public Cancel {
      job = job.withoutChain();
    }

    @Override
    public String toString() {
      return "job cancel " + job;
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.cancelJob(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setCancelJob(job.toString()).build();
    }
  }

  /**
   * Records a validator's vote, and yields the job's status. It ends the job if it brings the
   * outcome, and a quorum has voted for that.
   */
  record Vote(JobVote vote, Optional<JobOutcome> outcome) implements JobStatement {
    public Vote {
      if (outcome.filter(given -> !given.summary().equals(vote.outcome())).isPresent()) {
        throw new InputException("The vote is for another outcome than the one that it brings.");
      }
    }

    @Override
    public String toString() {
      return "job vote " + vote.number() + " sha256:" + vote.outcome().digest();
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.voteOnJob(this);
    }

    @Override
    public TxWire.Statement encode() {
      var wire = TxWire.VoteOnJob.newBuilder().setVote(vote.encode());
      outcome.map(JobOutcome::encode).ifPresent(wire::setOutcome);
      return TxWire.Statement.newBuilder().setVoteOnJob(wire).build();
    }
  }
}
