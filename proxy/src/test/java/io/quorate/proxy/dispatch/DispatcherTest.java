package io.quorate.proxy.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DispatcherTest {
  /** Runs each task in the thread that gives it, so that a test sees its effect at once. */
  private static final Environment AT_ONCE =
      new Environment(
          new Scheduler() {
            @Override
            public long nanoTime() {
              return 0;
            }

            @Override
            public void schedule(Duration delay, Runnable task) {
              task.run();
            }

            @Override
            public boolean await(CompletableFuture<?> event, Duration most) {
              return event.isDone();
            }
          },
          InstantSource.system(),
          new Random(1),
          Environment.SYSTEM.network());

  private final List<Integer> sent = new ArrayList<>();
  private final List<CompletableFuture<ProvedWrite>> open = new ArrayList<>();

  @Test
  void aFullShardsOwnWorkWaitsAndOtherWorkGoesAround() {
    Dispatcher dispatcher = new Dispatcher(List.of(1, 2), Dispatcher.Policy.SHORTEST, AT_ONCE);
    submit(dispatcher, 1, 10);
    submit(dispatcher, Dispatcher.ANY, 3);
    assertThat(sent).containsExactly(1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2);
    assertThat(dispatcher.home()).isEqualTo(2);

    open.get(0).completeExceptionally(new InputException("Too long."));
    assertThat(sent).hasSize(12).endsWith(1);
  }

  @Test
  void signalsFillAnIdleShardToItsMarkAndShortestKeepsThemLevel() {
    submit(new Dispatcher(List.of(1, 2), Dispatcher.Policy.SIGNALS, AT_ONCE), Dispatcher.ANY, 20);
    assertThat(sent).hasSize(16);
    assertThat(sent.subList(0, 7)).containsOnly(sent.get(0));
    assertThat(sent.subList(7, 14)).containsOnly(3 - sent.get(0));

    sent.clear();
    submit(new Dispatcher(List.of(1, 2), Dispatcher.Policy.SHORTEST, AT_ONCE), Dispatcher.ANY, 4);
    assertThat(sent).containsExactlyInAnyOrder(1, 1, 2, 2);
  }

  @Test
  void aShardThatDidNotAnswerGetsOnlyItsOwnWork() {
    Dispatcher dispatcher = new Dispatcher(List.of(1, 2), Dispatcher.Policy.SHORTEST, AT_ONCE);
    submit(dispatcher, 1, 1);
    open.get(0).completeExceptionally(new UnreachableException("Nobody there."));
    submit(dispatcher, Dispatcher.ANY, 3);
    assertThat(sent).containsExactly(1, 2, 2, 2);
  }

  @Test
  void workThatIsOverdueIsNotSent() {
    assertThat(
            new Dispatcher(List.of(1), Dispatcher.Policy.SHORTEST, AT_ONCE)
                .submit(1, Environment.SYSTEM.deadline(Duration.ZERO), this::send))
        .failsWithin(Duration.ZERO)
        .withThrowableThat()
        .withCauseInstanceOf(UnreachableException.class);
    assertThat(sent).isEmpty();
  }

  private void submit(Dispatcher dispatcher, int shard, int times) {
    for (int i = 0; i < times; i++) {
      var unused =
          dispatcher.submit(shard, Environment.SYSTEM.deadline(Duration.ofHours(1)), this::send);
    }
  }

  private CompletableFuture<ProvedWrite> send(int shard) {
    sent.add(shard);
    open.add(new CompletableFuture<>());
    return open.get(open.size() - 1);
  }
}
