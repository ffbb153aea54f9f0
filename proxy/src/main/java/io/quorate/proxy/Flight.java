package io.quorate.proxy;

import static java.util.Objects.requireNonNull;

import io.quorate.client.QuorateException;
import io.quorate.client.RejectedException;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.proxy.rpc.Deadline;
import io.quorate.proxy.rpc.NodeAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;

/** An envelope that has left the client. Only its record, or its proved expiry, settles it. */
public final class Flight {
  private static final Duration FIRST_RESEND = Duration.ofSeconds(2);
  private static final Duration AFTER_FAILURE = Duration.ofMillis(50);

  /** A record, and the header that it was proved under. */
  private record Landed(TxRecord record, VerifiedHeader header) {}

  /**
   * A node's word that it took the envelope and had not seen it before, and the newest header known
   * by then.
   */
  public record Taken(NodeAddress node, Duration after, long height) {}

  private final List<Taken> journal = new CopyOnWriteArrayList<>();
  private final Envelope envelope;
  private volatile Deadline deadline;
  private volatile boolean extended;
  private final long started = System.nanoTime();
  private final CompletableFuture<Landed> landed = new CompletableFuture<>();
  private final Map<NodeAddress, Problem> problems = new LinkedHashMap<>();
  private volatile Deadline resendAt = Deadline.in(FIRST_RESEND);
  private volatile long absentAt;

  /**
   * A header that was seen before the envelope was signed cannot tell of it, and may bear retired
   * keys.
   */
  Flight(Envelope envelope, Deadline deadline, long seenHeight) {
    this.absentAt = seenHeight;
    this.envelope = envelope;
    this.deadline = deadline;
  }

  public Envelope envelope() {
    return envelope;
  }

  /** Completes with a command's proved outcome, or with a {@link QuorateException}. */
  public CompletableFuture<Written> outcome(int index) {

    return landed.handle(
        (at, failure) -> {
          if (at != null) {
            return new Written(
                envelope.id(), index, envelope.commands().get(index), at.record(), at.header());
          }
          List<Problem> known = problems();
          throw failure instanceof RejectedException never
              ? never
              : Unsettled.failure(
                  envelope,
                  index,
                  Problem.brokenRule(known),
                  requireNonNull(failure).getMessage()
                      + (known.isEmpty() ? "" : " " + Problem.list(known)));
        });
  }

  public List<Taken> journal() {
    return List.copyOf(journal);
  }

  Deadline deadline() {
    return deadline;
  }

  Duration age() {
    return Duration.ofNanos(System.nanoTime() - started);
  }

  boolean isOver() {
    return landed.isDone();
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
    resendAt = Deadline.in(FIRST_RESEND);
    deadline = Deadline.in(Unsettled.PROOF_OF_EXPIRY);
  }

  /** Whether this header could tell more than those already tried. */
  boolean awaits(VerifiedHeader header) {
    return header.height() > absentAt;
  }

  /** Broadcasts to the current node. The waits between broadcasts grow with the envelope's age. */
  void broadcast(Nodes nodes) {
    if (extended) {
      resendAt = Deadline.in(FIRST_RESEND);
      return;
    }
    NodeAddress node = nodes.current();
    resendAt = Deadline.in(FIRST_RESEND.plus(age()));
    try {
      if (nodes.rpc(node, deadline).broadcast(envelope.encode())) {
        journal.add(new Taken(node, age(), absentAt));
      }
    } catch (RuntimeException e) {
      Problem problem = Problem.of(node, e);
      note(problem);
      if (!problem.passing()) {
        nodes.leave(node);
      }
      resendAt = Deadline.in(AFTER_FAILURE.plus(age().dividedBy(4)));
    }
  }

  /** Keeps each node's problem for the caller. A broken rule outweighs a later silence. */
  synchronized void note(Problem problem) {
    if (!deadline.hasPassed() || problems.isEmpty()) {
      problems.merge(
          problem.node(), problem, (earlier, later) -> earlier.rule() != null ? earlier : later);
    }
  }

  void learn(Fate fate, VerifiedHeader header) {
    absentAt = header.height();
    if (fate instanceof Fate.Ran ran) {
      problems().stream().filter(problem -> !problem.passing()).forEach(Nodes::report);
      landed.complete(new Landed(ran.record(), header));
    } else if (fate == Fate.Missing.NEVER) {
      landed.completeExceptionally(
          new RejectedException(
              Failure.of(Code.EXPIRED),
              (Unsettled.EXPIRED + " " + Problem.list(problems())).strip()));
    }
  }

  void giveUp(String why) {
    landed.completeExceptionally(new TimeoutException(why));
  }

  private synchronized List<Problem> problems() {
    return List.copyOf(problems.values());
  }
}
