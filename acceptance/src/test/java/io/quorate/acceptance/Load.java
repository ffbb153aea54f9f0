package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.tx.Command;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** Writers that go on until they are closed. A write that fails fails the story. */
final class Load implements AutoCloseable {
  private final AtomicLong written = new AtomicLong();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> writers;
  private final ChainClient chain;
  private volatile boolean closed;

  Load(
      ChainClient chain, SigningKey key, int count, Duration pause, LongFunction<Command> command) {
    this.chain = chain;
    writers =
        IntStream.range(0, count)
            .<Future<?>>mapToObj(
                unused ->
                    threads.submit(
                        () -> {
                          try (ChainWriter writer = chain.writer(key)) {
                            while (!closed) {
                              writer.write(command.apply(written.get())).orThrow();
                              written.incrementAndGet();
                              Environment.SYSTEM.deadline(pause).pause(pause);
                            }
                          }
                        }))
            .toList();
  }

  /** Increments the key {@code count}, some times a second. */
  static Load counting(ChainClient chain, SigningKey key) {
    return new Load(
        chain, key, 1, Duration.ofMillis(200), turn -> TestCluster.command("increment(count)"));
  }

  long written() {
    return written.get();
  }

  void awaitMore(int writes) {
    long goal = written() + writes;
    User.patiently().until(() -> written() >= goal || writers.stream().anyMatch(Future::isDone));
  }

  /** Returns how many writes there were in all. */
  @CanIgnoreReturnValue
  long finish() {
    closed = true;
    assertThat(writers).allSatisfy(writer -> assertThat(writer).succeedsWithin(User.PATIENCE));
    return written();
  }

  @Override
  public void close() {
    closed = true;
    threads.shutdownNow();
    chain.close();
  }
}
