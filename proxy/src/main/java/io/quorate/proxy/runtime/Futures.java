package io.quorate.proxy.runtime;

import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** What {@link CompletableFuture} lacks. */
public final class Futures {
  private Futures() {}

  /** Returns what a future's failure stands for. */
  public static RuntimeException cause(Throwable failure) {
    Throwable inner = failure instanceof CompletionException ? failure.getCause() : failure;
    return inner instanceof RuntimeException cause ? cause : new CompletionException(inner);
  }

  /** Has one future end as another does. */
  public static <T> void forward(CompletableFuture<T> from, CompletableFuture<T> to) {
    var unused =
        from.whenComplete(
            (result, failure) -> {
              if (failure == null) {
                to.complete(result);
              } else {
                to.completeExceptionally(cause(failure));
              }
            });
  }

  /** Ends when all of these have, and fails if one did. */
  public static CompletableFuture<?> all(Collection<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  /** Returns a result if it is there already, and is no failure. */
  public static <T> Optional<T> result(CompletableFuture<T> future) {
    return future.isDone() && !future.isCompletedExceptionally()
        ? Optional.of(future.join())
        : Optional.empty();
  }
}
