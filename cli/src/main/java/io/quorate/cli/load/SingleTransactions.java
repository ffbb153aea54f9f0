package io.quorate.cli.load;

import io.quorate.client.QuorateException;
import io.quorate.client.RejectedException;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.chain.ChainClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends transactions of one command each, as many separate clients would. It finds each in its
 * signed block, once the header after that block is verified.
 */
public final class SingleTransactions implements Workload {
  private static final int BATCH = 500;
  private static final Duration POLL = Duration.ofMillis(5);

  private final ChainClient chain;
  private final boolean withResults;
  private final Supplier<Bytes> next;
  private final BlockingQueue<Bytes> unsent = new LinkedBlockingQueue<>(BATCH);
  private final Map<Bytes, CompletableFuture<Boolean>> open = new ConcurrentHashMap<>();
  private final List<Thread> threads;

  /**
   * Takes a source of distinct transactions.
   *
   * @param withResults whether to verify each one's result too
   */
  public SingleTransactions(ChainClient chain, boolean withResults, Supplier<Bytes> next) {
    this.chain = chain;
    this.withResults = withResults;
    this.next = next;
    long height = chain.readSettled().height();
    threads = List.of(new Thread(this::send), new Thread(() -> follow(height)));
    threads.forEach(
        thread -> {
          thread.setDaemon(true);
          thread.start();
        });
  }

  @Override
  public CompletableFuture<Boolean> begin() {
    Bytes transaction = next.get();
    CompletableFuture<Boolean> result = new CompletableFuture<>();
    open.put(transaction, result);
    try {
      unsent.put(transaction);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return result
        .completeOnTimeout(false, chain.settings().timeout().toMillis(), TimeUnit.MILLISECONDS)
        .whenComplete((found, failure) -> open.remove(transaction))
        .thenApply(
            found -> {
              if (!found) {
                throw new UnreachableException(
                    "No signed block held a transaction in time. It may yet be applied.");
              }
              return true;
            });
  }

  private void send() {
    try {
      while (true) {
        List<Bytes> batch = new ArrayList<>(List.of(unsent.take()));
        unsent.drainTo(batch, Math.min(BATCH, Limits.TRANSACTION_BYTES / 2 / batch.get(0).size()));
        try {
          var unused =
              chain
                  .nodes()
                  .ask(
                      node -> {
                        node.broadcastAll(batch);
                        return true;
                      });
        } catch (QuorateException e) {
          batch.forEach(transaction -> end(transaction, e));
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private void follow(long from) {
    for (long done = from; chain.nodes().newDeadline().pause(POLL); ) {
      try {
        for (long newest = chain.readSettled().height(); done < newest; done++) {
          settle(done + 1);
        }
      } catch (RuntimeException e) {
        open.keySet().forEach(transaction -> end(transaction, e));
      }
    }
  }

  private void settle(long height) {
    List<Bytes> transactions = chain.block(height).transactions();
    List<EngineWire.SignedResult> results =
        withResults && !transactions.isEmpty() ? chain.results(chain.readAt(height)) : List.of();
    for (int i = 0; i < transactions.size(); i++) {
      int code = results.isEmpty() ? 0 : results.get(i).getCode();
      Failure failure = new Failure(code, "", 0);
      end(
          transactions.get(i),
          code == 0
              ? null
              : new RejectedException(failure, "A transaction failed with the code " + code + "."));
    }
  }

  private void end(Bytes transaction, @Nullable RuntimeException failure) {
    CompletableFuture<Boolean> result = open.get(transaction);
    if (result != null && failure == null) {
      result.complete(true);
    } else if (result != null) {
      result.completeExceptionally(failure);
    }
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
  }
}
