package io.quorate.bench;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.Quorate;
import io.quorate.client.QuorateException;
import io.quorate.client.Txn;
import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Has clients transfer among four accounts on two shards, while another reads all four. */
public final class ContentionRows {
  private static final List<String> ACCOUNTS = List.of("north/a", "north/b", "south/a", "south/b");
  private static final Duration SPAN = Duration.ofSeconds(12);
  private static final Scheduler SCHEDULER = Environment.SYSTEM.scheduler();

  private final Path home;
  private final AtomicInteger failures = new AtomicInteger();

  private ContentionRows(Path home) {
    this.home = home;
  }

  /** Takes an empty folder and a base port. */
  public static void main(String[] arguments) {
    Path home = Path.of(arguments[0], "home");
    try (UsersCluster cluster =
        new UsersCluster(Path.of("."), home, Integer.parseInt(arguments[1]), "--shards 2")) {
      ACCOUNTS.forEach(account -> cluster.run("put " + account + "=1000"));
      cluster.run("shards move north 1");
      cluster.run("shards move south 2");
      ContentionRows rows = new ContentionRows(home);
      var warmUp = List.of(rows.measure(8), rows.measure(8));
      Table.note("warming up: %s", warmUp);
      Pairs pairs =
          new Pairs(
              new Pairs.Side("one", () -> rows.measure(1)),
              new Pairs.Side("eight", () -> rows.measure(8)));
      pairs.row("Transfers of eight clients; of one", "eight transfers", "one transfers", "/min");
      Table.note(
          "%d requests failed. The slowest read took %.0f ms.",
          rows.failures.get(), pairs.most("eight slowestRead"));
    }
  }

  private Map<String, Double> measure(int clients) {
    Deadline end = Environment.SYSTEM.deadline(SPAN);
    List<CompletableFuture<Integer>> writers =
        Stream.generate(() -> SCHEDULER.async(() -> transfer(end))).limit(clients).toList();
    long slowest = 0;
    try (Quorate reader = connect()) {
      while (end.pause(Duration.ofMillis(500))) {
        long began = System.nanoTime();
        attempt(() -> reader.read().getAll(ACCOUNTS));
        slowest = Math.max(slowest, System.nanoTime() - began);
      }
    }
    return Map.of(
        "transfers",
        writers.stream().mapToInt(SCHEDULER::join).sum() * 60.0 / SPAN.toSeconds(),
        "slowestRead",
        slowest / 1e6);
  }

  private int transfer(Deadline end) {
    List<String> accounts = new ArrayList<>(ACCOUNTS);
    int done = 0;
    try (Quorate client = connect()) {
      while (!end.hasPassed()) {
        Collections.shuffle(accounts);
        Txn transfer =
            Txn.create()
                .compute(accounts.get(0), "sum(" + accounts.get(0) + ",\"-1\")")
                .compute(accounts.get(1), "sum(" + accounts.get(1) + ",\"1\")");
        done += attempt(() -> client.write(transfer)) && !end.hasPassed() ? 1 : 0;
      }
    }
    return done;
  }

  @CanIgnoreReturnValue
  private boolean attempt(Supplier<?> request) {
    try {
      var unused = request.get();
      return true;
    } catch (QuorateException e) {
      failures.incrementAndGet();
      return false;
    }
  }

  private Quorate connect() {
    return Quorate.builder().home(home).connect();
  }
}
