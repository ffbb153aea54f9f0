package io.quorate.proxy.shards;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.UnreachableException;
import io.quorate.client.VerificationFailedException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * Gets one step taken on one shard. It is made anew for each sending, as its proofs grow old, and
 * only the shard's proved state says that it is done.
 */
final class PendingStep {
  private static final Duration FIRST_RESEND = Duration.ofSeconds(2);
  private static final Duration POLL = Duration.ofMillis(8);
  private static final Duration SLOWEST_POLL = Duration.ofMillis(250);

  private final StepRelayer relayer;
  private final int shard;
  private final IntFunction<ShardWire.Step.Builder> step;
  private final Scheduler scheduler;
  private final long began;
  private Deadline due;
  private int taken;
  private String trouble = "";

  /** Takes what makes the step, given how often a node has taken it without effect. */
  PendingStep(StepRelayer relayer, int shard, IntFunction<ShardWire.Step.Builder> step) {
    this.relayer = relayer;
    this.shard = shard;
    this.step = step;
    this.scheduler = relayer.chain(shard).scheduler();
    this.began = scheduler.nanoTime();
    this.due = scheduler.deadline(Duration.ZERO);
  }

  @CanIgnoreReturnValue
  PendingStep send() {
    NodePool nodes = relayer.chain(shard).nodes();
    if (taken > 0) {
      nodes.leave(nodes.current());
    }
    NodeAddress node = nodes.current();
    due = scheduler.deadline(POLL.multipliedBy(10).plus(age().dividedBy(4)));
    try {
      Bytes bytes = ShardStep.encode(step.apply(taken).build());
      try {
        nodes.rpc(node, nodes.newDeadline()).broadcast(bytes);
        due = scheduler.deadline(FIRST_RESEND.plus(age()));
        taken++;
      } catch (RuntimeException e) {
        trouble = node + ": " + NodeProblem.of(node, e).reason();
        nodes.leave(node);
      }
    } catch (UnreachableException | VerificationFailedException e) {
      trouble = String.valueOf(e.getMessage());
    }
    return this;
  }

  /** Returns the first state in which it is done. */
  @CanIgnoreReturnValue
  ProvedState await(Predicate<ProvedState> done, Deadline deadline) {
    long tried = -1;
    do {
      try {
        ProvedState state = relayer.newest(shard);
        if (state.height() > tried && done.test(state)) {
          return state;
        }
        tried = state.height();
      } catch (UnreachableException | VerificationFailedException e) {
        trouble = String.valueOf(e.getMessage());
      }
      if (due.hasPassed()) {
        send();
      }
    } while (deadline.pause(
        Collections.min(List.of(POLL.plus(age().dividedBy(32)), SLOWEST_POLL))));
    throw new UnreachableException(
        ("Shard " + shard + " did not prove its step in time. " + trouble).strip());
  }

  private Duration age() {
    return scheduler.since(began);
  }
}
