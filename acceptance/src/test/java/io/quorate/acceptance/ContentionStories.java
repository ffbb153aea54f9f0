package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.client.Quorate;
import io.quorate.client.Txn;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Eight clients transfer among four accounts on two shards. */
class ContentionStories {
  private static final int CLIENTS = 8;

  @AutoClose private final TestCluster cluster = new TestCluster("contention").up("--shards", 2);
  @AutoClose private final Bank bank = new Bank(cluster, "bank", 2);

  @Test
  void everyTransferAndEveryReadGetsItsTurn() {
    List<CompletableFuture<Integer>> clients = start(CLIENTS, Duration.ofSeconds(12));
    do {
      bank.checkTotal();
    } while (!clients.stream().allMatch(CompletableFuture::isDone));

    clients.forEach(Testbed::join);
    bank.checkTotal();
    bank.awaitNothingLeft();
  }

  /**
   * The simulator's clock does not depend on the machine. But who wins a turn is chance, which
   * moves half a minute's count by some 3%, so the rivals are counted for longer.
   */
  @Test
  @Tag("simulated")
  void togetherTheyGetTwiceAsMuchDoneAsOne() {
    double alone = rateOf(1, Duration.ofSeconds(30));
    double together = rateOf(CLIENTS, Duration.ofMinutes(3));
    System.out.println(
        "FIGURE: " + together + " transfers a second together, and " + alone + " alone");
    assertThat(together).isGreaterThanOrEqualTo(2 * alone);
  }

  private double rateOf(int clients, Duration span) {
    return start(clients, span).stream().mapToDouble(Testbed::join).sum() / span.toSeconds();
  }

  private List<CompletableFuture<Integer>> start(int clients, Duration span) {
    Deadline end = Testbed.ENVIRONMENT.deadline(span);
    return IntStream.range(0, clients)
        .mapToObj(seed -> Testbed.async(() -> transfer(end, new Random(seed))))
        .toList();
  }

  /** Returns how many transfers were begun and finished in time. */
  private int transfer(Deadline end, Random random) {
    List<String> accounts = new ArrayList<>(bank.accounts);
    try (Quorate client = cluster.client().connect()) {
      for (int done = 0; ; done++) {
        Collections.shuffle(accounts, random);
        client.write(
            Txn.create()
                .compute(accounts.get(0), "sum(" + accounts.get(0) + ",\"-1\")")
                .compute(accounts.get(1), "sum(" + accounts.get(1) + ",\"1\")"));
        if (end.hasPassed()) {
          return done;
        }
      }
    }
  }
}
