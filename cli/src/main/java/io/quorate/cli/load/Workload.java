package io.quorate.cli.load;

import java.util.concurrent.CompletableFuture;

/** One kind of request, to be sent many times. */
public interface Workload extends AutoCloseable {
  /**
   * Begins a request, and may block while too many are under way. It ends when its result is
   * verified, with whether it was the first command of a transaction.
   */
  CompletableFuture<Boolean> begin();

  @Override
  default void close() {}
}
