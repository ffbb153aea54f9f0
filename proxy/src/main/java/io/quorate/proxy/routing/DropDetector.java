package io.quorate.proxy.routing;

import static java.util.Objects.requireNonNull;

import io.quorate.client.QuorateException;
import io.quorate.client.RejectedException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.state.SignedBlock;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.dispute.Suspicion;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Envelope;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.PendingEnvelope;
import io.quorate.proxy.chain.UnknownOutcome;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares what nodes said that they took with what their shard's signed blocks hold. A node that
 * let an envelope fall gets no more for a while, and is reported as a suspect.
 */
final class DropDetector implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DropDetector.class);
  private static final Duration SUSPENSION = Duration.ofMinutes(10);

  /** An honest node passes an envelope on to its peers far sooner. */
  private static final Duration GOSSIP = Duration.ofMillis(1_500);

  private static final int MOST_BLOCKS = 50;
  private static final int MOST_OPEN = 64;

  private final MessageSigner key;
  private final Scheduler scheduler;
  private final Semaphore open = new Semaphore(MOST_OPEN);
  private final Set<CompletableFuture<?>> reporting = ConcurrentHashMap.newKeySet();

  DropDetector(MessageSigner key, Scheduler scheduler) {
    this.key = key;
    this.scheduler = scheduler;
  }

  void follow(ChainClient chain, PendingEnvelope pending) {
    var unused =
        pending
            .outcome(0)
            .whenComplete(
                (written, failure) -> {
                  List<PendingEnvelope.Taken> journal = pending.journal();
                  if (journal.isEmpty()) {
                    return;
                  }
                  PendingEnvelope.Taken first = journal.get(0);
                  if (written != null
                      && journal.stream()
                          .anyMatch(
                              later ->
                                  !later.node().equals(first.node())
                                      && later.after().minus(first.after()).compareTo(GOSSIP)
                                          > 0)) {
                    // It ran only after another node, to which it was news, had taken it.
                    chain.nodes().suspend(first.node(), SUSPENSION);
                    reporting.removeIf(CompletableFuture::isDone);
                    reporting.add(
                        CompletableFuture.runAsync(
                            () -> examine(chain, pending.envelope(), first, true), scheduler));
                  } else if (written == null && open.tryAcquire()) {
                    // Its life is over, though the proof of that may still be to come.
                    Duration wait =
                        Futures.cause(requireNonNull(failure)) instanceof RejectedException
                            ? Duration.ZERO
                            : UnknownOutcome.PROOF_OF_EXPIRY;
                    scheduler.schedule(
                        wait,
                        () -> {
                          open.release();
                          examine(chain, pending.envelope(), first, false);
                        });
                  }
                });
  }

  private void examine(
      ChainClient chain, Envelope envelope, PendingEnvelope.Taken taken, boolean ranLater) {
    try {
      ProvedState now = chain.readSettled();
      if (!ranLater && now.fate(envelope.id()) != Fate.Missing.NEVER) {
        return;
      }
      long alteredAt = 0;
      int chances = 0;
      for (long height = taken.height() + 1;
          height <= Math.min(now.height(), taken.height() + MOST_BLOCKS);
          height++) {
        SignedBlock block = chain.block(height);
        chances += envelope.id().isExpiredAt(block.header().time()) ? 0 : 1;
        alteredAt =
            alteredAt == 0
                    && block
                        .decoded()
                        .anyMatch(
                            other -> other instanceof Envelope copy && copy.isAltered(envelope))
                ? height
                : alteredAt;
      }
      // A chain that stood still is no fault of this node's.
      if (ranLater || chances >= 3 || alteredAt > 0) {
        chain.nodes().suspend(taken.node(), SUSPENSION);
        LOG.warn(
            "{} took a write and {}. It gets no more for {} minutes, unless no other node is left.",
            taken.node(),
            alteredAt > 0 ? "block " + alteredAt + " holds an altered copy" : "did not pass it on",
            SUSPENSION.toMinutes());
        report(
            chain,
            new Suspicion(
                key.publicKey(),
                chain.chainId(),
                taken.node().toString(),
                envelope.id(),
                alteredAt));
      }
    } catch (QuorateException | JudgeClient.Refusal | IllegalStateException e) {
      if (!chain.isClosed()) {
        LOG.warn("The audit of {} was not finished. {}", taken.node(), e.getMessage());
      }
    }
  }

  private void report(ChainClient chain, Suspicion suspicion) {
    chain
        .judge()
        .ifPresent(
            address -> {
              try (JudgeClient judge = chain.connect(address)) {
                judge.suspect(suspicion.sign(key));
              }
            });
  }

  /** Waits a little for reports that are on their way, as a command's process ends next. */
  @Override
  public void close() {
    scheduler.deadline(Duration.ofSeconds(5)).await(Futures.all(reporting));
  }
}
