package io.quorate.node;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.ReadIndex;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * One signer of read indexes: this node or a peer. It is asked once for all the nonces that wait,
 * so a slow one only gets larger batches.
 */
final class ReadIndexSource {
  private static final int MOST_WAITING = 1_000;
  private static final int REQUESTS_AT_ONCE = 2;
  private static final Duration AFTER_FAILURE = Duration.ofMillis(100);

  private record Waiting(Bytes nonce, CompletableFuture<QueryWire.SignedReadIndex> answer) {}

  private final Function<Hash, QueryWire.SignedReadIndex> sign;
  private final Executor threads;
  private final Scheduler scheduler;
  private final List<Waiting> waiting = new ArrayList<>();
  private int requests;
  private Deadline resting;
  private volatile boolean outdated;
  private volatile Optional<PublicKey> signer = Optional.empty();
  private volatile long lastNanos;

  /** Takes what has a Merkle root of nonces signed. */
  ReadIndexSource(
      Function<Hash, QueryWire.SignedReadIndex> sign, Executor threads, Scheduler scheduler) {
    this.scheduler = scheduler;
    this.resting = scheduler.deadline(Duration.ZERO);
    this.sign = sign;
    this.threads = threads;
  }

  /**
   * Returns at once. The answer fails at once too if the signer has just failed, or is too busy.
   */
  synchronized CompletableFuture<QueryWire.SignedReadIndex> ask(Bytes nonce) {
    if (!resting.hasPassed() || waiting.size() == MOST_WAITING) {
      return CompletableFuture.failedFuture(new NodeFailure("It is not asked just now.", true));
    }
    Waiting next = new Waiting(nonce, new CompletableFuture<>());
    waiting.add(next);
    if (requests < REQUESTS_AT_ONCE) {
      requests++;
      threads.execute(this::serve);
    }
    return next.answer();
  }

  /** Returns whose key it last claimed to sign with, unless it has failed since. */
  Optional<PublicKey> signer() {
    return signer;
  }

  /** Returns how long its last answer took. */
  long lastNanos() {
    return lastNanos;
  }

  /** Whether it last failed for running too old a release. */
  boolean isOutdated() {
    return outdated;
  }

  private void serve() {
    for (List<Waiting> batch = take(); !batch.isEmpty(); batch = take()) {
      List<Bytes> nonces = batch.stream().map(Waiting::nonce).toList();
      long began = scheduler.nanoTime();
      try {
        List<QueryWire.SignedReadIndex> answers =
            ReadIndex.withPaths(sign.apply(Merkle.root(nonces)), nonces);
        outdated = false;
        lastNanos = scheduler.nanoTime() - began;
        signer = Optional.of(PublicKey.of(answers.get(0).getSigner()));
        for (int position = 0; position < batch.size(); position++) {
          batch.get(position).answer().complete(answers.get(position));
        }
      } catch (RuntimeException e) {
        outdated = e instanceof NodeFailure failure && failure.isOutdated();
        signer = Optional.empty();
        rest();
        batch.forEach(failed -> failed.answer().completeExceptionally(e));
      }
    }
  }

  private synchronized List<Waiting> take() {
    List<Waiting> batch = List.copyOf(waiting);
    waiting.clear();
    requests -= batch.isEmpty() ? 1 : 0;
    return batch;
  }

  private synchronized void rest() {
    resting = scheduler.deadline(AFTER_FAILURE);
  }
}
