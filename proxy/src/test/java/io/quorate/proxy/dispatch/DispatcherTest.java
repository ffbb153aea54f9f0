package io.quorate.proxy.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.tree.TreeClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DispatcherTest {
  private final List<Integer> sent = new ArrayList<>();
  private final List<CompletableFuture<ProvedWrite>> open = new ArrayList<>();

  @Test
  void aFullShardsOwnWorkWaitsAndOtherWorkGoesAround() {
    Dispatcher dispatcher =
        new Dispatcher(List.of(1, 2), Dispatcher.Policy.SHORTEST, Runnable::run);
    submit(dispatcher, 1, 10);
    submit(dispatcher, TreeClient.ANY, 3);
    assertThat(sent).containsExactly(1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2);
    assertThat(dispatcher.home()).isEqualTo(2);

    open.get(0).completeExceptionally(new InputException("Too long."));
    assertThat(sent).hasSize(12).endsWith(1);
  }

  @Test
  void signalsFillAnIdleShardToItsMarkAndShortestKeepsThemLevel() {
    submit(
        new Dispatcher(List.of(1, 2), Dispatcher.Policy.SIGNALS, Runnable::run),
        TreeClient.ANY,
        20);
    assertThat(sent).hasSize(16);
    assertThat(sent.subList(0, 7)).containsOnly(sent.get(0));
    assertThat(sent.subList(7, 14)).containsOnly(3 - sent.get(0));

    sent.clear();
    submit(
        new Dispatcher(List.of(1, 2), Dispatcher.Policy.SHORTEST, Runnable::run),
        TreeClient.ANY,
        4);
    assertThat(sent).containsExactlyInAnyOrder(1, 1, 2, 2);
  }

  @Test
  void aShardThatDidNotAnswerGetsOnlyItsOwnWork() {
    Dispatcher dispatcher =
        new Dispatcher(List.of(1, 2), Dispatcher.Policy.SHORTEST, Runnable::run);
    submit(dispatcher, 1, 1);
    open.get(0).completeExceptionally(new UnreachableException("Nobody there."));
    submit(dispatcher, TreeClient.ANY, 3);
    assertThat(sent).containsExactly(1, 2, 2, 2);
  }

  @Test
  void workThatIsOverdueIsNotSent() {
    assertThat(
            new Dispatcher(List.of(1), Dispatcher.Policy.SHORTEST, Runnable::run)
                .submit(1, Deadline.in(Duration.ZERO), this::send))
        .failsWithin(Duration.ZERO)
        .withThrowableThat()
        .withCauseInstanceOf(UnreachableException.class);
    assertThat(sent).isEmpty();
  }

  private void submit(Dispatcher dispatcher, int shard, int times) {
    for (int i = 0; i < times; i++) {
      var unused = dispatcher.submit(shard, Deadline.in(Duration.ofHours(1)), this::send);
    }
  }

  private CompletableFuture<ProvedWrite> send(int shard) {
    sent.add(shard);
    open.add(new CompletableFuture<>());
    return open.get(open.size() - 1);
  }
}
