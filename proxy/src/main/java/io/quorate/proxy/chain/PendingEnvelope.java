package io.quorate.proxy.chain;

import static java.util.Objects.requireNonNull;

import io.quorate.client.QuorateException;
import io.quorate.client.RejectedException;
import io.quorate.evidence.state.Settlement;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;

/** An envelope that has left the client. Only its record, or its proved expiry, settles it. */
public final class PendingEnvelope {
  private static final Duration FIRST_RESEND = Duration.ofSeconds(2);
  private static final Duration AFTER_FAILURE = Duration.ofMillis(50);

  /**
   * A node's word that it took the envelope and had not seen it before, and the newest header known
   * by then.
   */
  public record Taken(NodeAddress node, Duration after, long height) {}

  private final List<Taken> journal = new CopyOnWriteArrayList<>();
  private final Envelope envelope;
  private volatile Deadline deadline;
  private volatile boolean extended;
  private final Scheduler scheduler;
  private final long started;
  private final CompletableFuture<Settlement> settled = new CompletableFuture<>();
  private final Map<NodeAddress, NodeProblem> problems = new LinkedHashMap<>();
  private volatile Deadline resendAt;
  private volatile long absentAt;

  /**
   * A header that was seen before the envelope was signed cannot tell of it, and may bear retired
   * keys.
   */
  PendingEnvelope(Envelope envelope, Deadline deadline, long seenHeight) {
    this.absentAt = seenHeight;
    this.envelope = envelope;
    this.deadline = deadline;
    this.scheduler = deadline.scheduler();
    this.started = scheduler.nanoTime();
    this.resendAt = scheduler.deadline(FIRST_RESEND);
  }

  public Envelope envelope() {
    return envelope;
  }

  /** Completes with a command's proved outcome, or with a {@link QuorateException}. */
  public CompletableFuture<ProvedWrite> outcome(int index) {

    return settled.handle(
        (at, failure) -> {
          if (at != null) {
            return new ProvedWrite(at, index);
          }
          List<NodeProblem> known = problems();
          throw failure instanceof RejectedException never
              ? never
              : UnknownOutcome.failure(
                  envelope,
                  index,
                  NodeProblem.brokenRule(known),
                  requireNonNull(failure).getMessage()
                      + (known.isEmpty() ? "" : " " + NodeProblem.list(known)));
        });
  }

  public List<Taken> journal() {
    return List.copyOf(journal);
  }

  Deadline deadline() {
    return deadline;
  }

  Duration age() {
    return scheduler.since(started);
  }

  boolean isOver() {
    return settled.isDone();
  }

  boolean isDueAgain() {
    return resendAt.hasPassed();
  }

  boolean isExtended() {
    return extended;
  }

  /** Whether its life is over, and the wait for the proof of that has not begun. */
  boolean canExtend() {
    return !extended && deadline.hasPassed();
  }

  /**
   * Waits on for the header that proves its expiry. The nodes still take turns, but it is not sent
   * again.
   */
  void extend() {
    extended = true;
    resendAt = scheduler.deadline(FIRST_RESEND);
    deadline = scheduler.deadline(UnknownOutcome.PROOF_OF_EXPIRY);
  }

  /** Whether this header could tell more than those already tried. */
  boolean awaits(VerifiedHeader header) {
    return header.height() > absentAt;
  }

  /** Broadcasts to the current node. */
  void broadcast(NodePool nodes) {
    if (extended) {
      resendAt = scheduler.deadline(FIRST_RESEND);
      return;
    }
    NodeAddress node = nodes.current();
    postpone();
    try {
      if (nodes.rpc(node, deadline).broadcast(envelope.encode())) {
        journal.add(new Taken(node, age(), absentAt));
      }
    } catch (RuntimeException e) {
      NodeProblem problem = NodeProblem.of(node, e);
      note(problem);
      if (!problem.passing()) {
        nodes.leave(node);
      }
      resendAt = scheduler.deadline(AFTER_FAILURE.plus(age().dividedBy(4)));
    }
  }

  /**
   * Offers it to another node, and returns whether that had it already. If so, the node that took
   * it has passed it on.
   */
  boolean hasSpreadTo(NodeAddress other, NodePool nodes) {
    if (extended || journal.isEmpty()) {
      return false;
    }
    try {
      if (nodes.rpc(other, deadline).broadcast(envelope.encode())) {
        journal.add(new Taken(other, age(), absentAt));
        return false;
      }
    } catch (RuntimeException e) {
      note(NodeProblem.of(other, e));
      return false;
    }
    postpone();
    return true;
  }

  /** The waits between broadcasts grow with the envelope's age. */
  private void postpone() {
    resendAt = scheduler.deadline(FIRST_RESEND.plus(age()));
  }

  /** Keeps each node's problem for the caller. A broken rule outweighs a later silence. */
  synchronized void note(NodeProblem problem) {
    if (!deadline.hasPassed() || problems.isEmpty()) {
      problems.merge(
          problem.node(), problem, (earlier, later) -> earlier.rule() != null ? earlier : later);
    }
  }

  void learn(Settlement settlement) {
    Fate fate = settlement.fate();
    absentAt = settlement.header().height();
    if (fate instanceof Fate.Ran) {
      problems().stream().filter(problem -> !problem.passing()).forEach(NodePool::report);
      settled.complete(settlement);
    } else if (fate == Fate.Missing.NEVER) {
      settled.completeExceptionally(
          new RejectedException(
              Failure.of(Code.EXPIRED),
              (UnknownOutcome.EXPIRED + " " + NodeProblem.list(problems())).strip()));
    }
  }

  void giveUp(String why) {
    settled.completeExceptionally(new TimeoutException(why));
  }

  private synchronized List<NodeProblem> problems() {
    return List.copyOf(problems.values());
  }
}
