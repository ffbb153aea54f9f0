package io.quorate.proxy.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Makes background threads that do not keep a program from ending, and waits for their results. */
public final class Threads {
  private Threads() {}

  /** Waits for a result, and throws its failure as it is. */
  public static <T> T await(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      throw cause(e);
    }
  }

  /** Returns what a future's failure stands for. */
  public static RuntimeException cause(Throwable failure) {
    Throwable inner = failure instanceof CompletionException ? failure.getCause() : failure;
    return inner instanceof RuntimeException cause ? cause : new CompletionException(inner);
  }

  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }
}
