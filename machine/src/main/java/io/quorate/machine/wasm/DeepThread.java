package io.quorate.machine.wasm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Limits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * A thread whose stack holds any function, however the JVM runs it. Nothing interrupts one, which
 * Endive would heed.
 */
public final class DeepThread extends Thread {
  /**
   * Address space that is touched only as far as it is used. Our depth limit is reached long before
   * its end.
   */
  private static final long STACK_BYTES = 128_000L * Limits.JOB_DEPTH;

  private static final ExecutorService SPARE = Executors.newCachedThreadPool(DeepThread::new);

  public DeepThread(Runnable task) {
    super(null, task, "quorate-machine", STACK_BYTES);
    setDaemon(true);
  }

  /** Does work on such a thread, which may be this one. */
  public static <T> T call(Supplier<T> work) {
    return currentThread() instanceof DeepThread
        ? work.get()
        : await(CompletableFuture.supplyAsync(work, SPARE));
  }

  /** Returns what another thread made, or throws what it threw. */
  @CanIgnoreReturnValue
  public static <T> T await(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
