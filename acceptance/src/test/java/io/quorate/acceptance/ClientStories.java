package io.quorate.acceptance;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.client.Change;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.Quorate;
import io.quorate.client.Receipt;
import io.quorate.client.RejectedException;
import io.quorate.client.Txn;
import io.quorate.client.Watch;
import io.quorate.client.WriteResult;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.tx.CommandId;
import io.quorate.proxy.rpc.NodeFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The library, transactions and request ids, on four nodes. */
class ClientStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("client");
  private static final User USER = CLUSTER.user;

  @AutoClose private final Quorate quorate = CLUSTER.client().connect();

  @BeforeAll
  static void start() {
    CLUSTER.up("--open");
  }

  @Test
  @Tag("simulated")
  void thirtyTwoClientsMovingUnitsKeepTheTotal() {
    List<String> accounts = IntStream.range(0, 10).mapToObj(i -> "units/" + i).toList();
    quorate.write(
        accounts.stream()
            .reduce(Txn.create(), (txn, key) -> txn.put(key, "100"), (one, other) -> one));
    List<Boolean> moves =
        IntStream.range(0, 32)
            .mapToObj(seed -> Testbed.async(() -> move(accounts, new Random(seed))))
            .toList()
            .stream()
            .flatMap(client -> Testbed.join(client).stream())
            .toList();
    assertThat(moves).as("some won and some lost a race").contains(true, false);
    assertThat(total(quorate.readLinearizable().getAll(accounts))).isEqualTo(1_000);
  }

  /**
   * Writes sums that it computed itself, so only the guards keep two clients from undoing each
   * other.
   */
  private static List<Boolean> move(List<String> accounts, Random random) {
    try (Quorate client =
        CLUSTER.client().nodes(CLUSTER.rpc(1 + random.nextInt(4)).toString()).connect()) {
      return IntStream.range(0, 4)
          .mapToObj(
              turn -> {
                List<Optional<Bytes>> held = client.read().getAll(accounts);
                assertThat(total(held)).isEqualTo(1_000);
                int units = 1 + random.nextInt(9);
                Txn txn = Txn.create();
                for (int account : random.ints(0, 10).distinct().limit(2).toArray()) {
                  Bytes before = held.get(account).orElseThrow();
                  txn =
                      txn.ifEquals(accounts.get(account), before)
                          .put(
                              accounts.get(account),
                              Integer.toString(Integer.parseInt(before.text()) + units));
                  units = -units;
                }
                return client.write(txn).conditionsHeld();
              })
          .toList();
    }
  }

  @Test
  void aWatchSeesFiveThousandChangesOnceWhileItsNodeIsKilled() {
    List<Change> seen = new ArrayList<>();
    Map<String, String> written = new HashMap<>();
    try (Quorate reader =
            CLUSTER.client().nodes(CLUSTER.rpc(4).toString(), CLUSTER.rpc(3).toString()).connect();
        Watch watch = reader.watch("feed", reader.read().height() + 1)) {
      for (int round = 0; round < 10; round++) {
        List<Txn> txns =
            IntStream.range(500 * round, 500 * (round + 1))
                .mapToObj(i -> Txn.create().put("feed/" + i % 7, "v" + i))
                .toList();
        List<CompletableFuture<WriteResult>> writes =
            txns.stream().map(quorate::writeAsync).toList();
        quorate.put("feeder", "not beneath feed");
        IntStream.range(0, 500)
            .forEach(i -> written.put(Testbed.join(writes.get(i)).id(), txns.get(i).toString()));
        // The reader is slower than the writer, and is in the middle of a block when its node dies.
        IntStream.range(0, 300).forEach(i -> seen.add(watch.poll(User.PATIENCE).orElseThrow()));
        if (round == 6) {
          CLUSTER.kill(List.of(CLUSTER.node(4)));
        }
      }
      quorate.write(Txn.create().delete("feed/0"));
      for (Change next = watch.poll(User.PATIENCE).orElseThrow();
          next.value().isPresent();
          next = watch.poll(User.PATIENCE).orElseThrow()) {
        seen.add(next);
      }
    } finally {
      USER.run("cluster", "start").ok();
    }
    assertThat(seen)
        .hasSize(5_000)
        .isSortedAccordingTo(
            Comparator.comparingLong(Change::height).thenComparingInt(Change::position));
    assertThat(
            seen.stream()
                .collect(
                    toMap(
                        change -> change.id().orElseThrow(),
                        change ->
                            change.key() + "=\"" + change.value().orElseThrow().text() + "\"")))
        .isEqualTo(written);
    assertThat(
            written.keySet().stream().map(id -> CommandId.parse(id).envelope()).distinct().count())
        .as("envelopes")
        .isLessThan(2_500);
  }

  @Test
  void aReplyThatTheNodeLosesEndsInOneEffect() throws IOException {
    quorate.put("lost", "0");
    try (LyingNode node = new LyingNode(CLUSTER.rpc(1))) {
      node.lie =
          LyingNode.editing(
              "broadcast_tx_sync",
              result -> {
                throw new NodeFailure("gone", false);
              });
      assertThat(USER.run("run", "increment(lost)", "--node", node.address()).ok().line("RESULT"))
          .isEqualTo("0");

      // Now the node also falls silent, and the caller ends without knowing.
      node.lie = LyingNode.editing("broadcast_tx_sync", result -> node.lie = call -> Json.object());
      USER.run(
              "run",
              "increment(lost)",
              "--request-id",
              "second",
              "--node",
              node.address(),
              "--timeout",
              "3s")
          .exits(6);
    }
    User.patiently().until(() -> quorate.get("lost").orElseThrow().text().equals("2"));
    Output repeated = USER.run("run", "increment(lost)", "--request-id", "second").ok();
    assertThat(repeated.line("RESULT")).isEqualTo("1");
    assertThat(
            List.of(
                USER.run("result", repeated.line("ID")).ok().line("HEIGHT"),
                Long.toString(quorate.result(repeated.line("ID")).orElseThrow().height())))
        .as("the height of the first run")
        .containsOnly(repeated.line("HEIGHT"));
    assertThat(repeated.line("NOTE")).contains("nothing was done again");
    assertThat(quorate.get("lost")).hasValue(Bytes.utf8("2"));
  }

  @Test
  void transactionsAndConditionalPutsFromTheCommandLine() {
    USER.run("put", "t/a", "7", "--if-absent").ok();
    USER.run("put", "t/a", "8", "--if-absent").exits(1);
    USER.run("put", "t/a=9", "--if-value", "7").ok();
    Object[] take = {
      "txn",
      "--if",
      "t/a >= 5",
      "--if",
      "absent(t/lock)",
      "--then",
      "t/a=sum(t/a,\"-5\")",
      "--then",
      "t/b=5",
      "--else",
      "del t/b"
    };
    assertThat(USER.run(take).ok().out()).contains("BRANCH: then\nINFO: 4\nINFO: 5\n");
    assertThat(USER.run(take).ok().out()).contains("BRANCH: else\nINFO: 1\n");
    USER.run("txn", "--if", "t/a=5", "--then", "t/a=0").exits(1);
    Output both = USER.run("get", "t/a", "t/b", "--linearizable").exits(3);
    assertThat(both.out()).contains("KEY: t/a\nRESULT: 4\nKEY: t/b\nPROOF");
  }

  @Test
  void failuresAreTypesAndChangeNothing() {
    Txn half = Txn.create().put("whole/a", "1").run("get(nothing)");
    assertThatExceptionOfType(RejectedException.class)
        .isThrownBy(() -> quorate.write(half))
        .withMessageContaining("nothing has no value");
    CompletableFuture<WriteResult> failing = quorate.writeAsync(half);
    Testbed.ENVIRONMENT.deadline(User.PATIENCE).await(failing);
    assertThatThrownBy(failing::join).hasCauseInstanceOf(RejectedException.class);
    assertThatExceptionOfType(InputException.class).isThrownBy(() -> quorate.get("a//b"));
    List<String> left = Testbed.join(quorate.readAsync(view -> view.list("whole")));
    assertThat(left).isEmpty();
    assertThat(quorate.result("1-" + "0".repeat(64))).isEmpty();

    WriteResult chained =
        Testbed.join(
            quorate
                .writeAsync(Txn.create())
                .thenApply(first -> quorate.write(Txn.create().run("factorial(\"3\")"))));
    assertThat(quorate.result(chained.id())).as("a callback may block").hasValue(chained);
    quorate.close();
    assertThatThrownBy(() -> quorate.get("a")).hasMessageContaining("closed");
  }

  @Test
  @Tag("simulated")
  void aClientWhoseClusterTakesNothingPushesBack() throws IOException {
    try (LyingNode node = new LyingNode(CLUSTER.rpc(1))) {
      AtomicInteger swallowed = new AtomicInteger();
      node.lie =
          call ->
              call.method().startsWith("broadcast")
                  ? Json.object().put("count", swallowed.incrementAndGet())
                  : call.pass();
      Quorate stuck = CLUSTER.client().nodes(node.address().toString()).connect();
      Txn large = Txn.create().put("large", "x".repeat(500_000));
      List<CompletableFuture<WriteResult>> taken = new CopyOnWriteArrayList<>();
      CompletableFuture<Void> caller =
          CompletableFuture.runAsync(
              () -> IntStream.range(0, 20).forEach(i -> taken.add(stuck.writeAsync(large))),
              Testbed.ENVIRONMENT.scheduler());
      try (stuck) {
        Testbed.sleep(Duration.ofSeconds(5));
        assertThat(swallowed).hasPositiveValue();
        assertThat(taken).as("10 MB").hasSize(19).noneMatch(CompletableFuture::isDone);
      }
      Testbed.join(caller);
      Testbed.ENVIRONMENT.deadline(User.PATIENCE).await(taken.get(0));
      assertThatThrownBy(taken.get(0)::join).hasCauseInstanceOf(OutcomeUnknownException.class);
    }
  }

  @Test
  @Tag("real")
  void theStandaloneExampleRunsOnTheInstalledLibrary() {
    assertThat(
            USER.shell(
                    "cp -R examples/java \"$QUORATE_HOME/example\" && cd \"$QUORATE_HOME/example\""
                        + " && mvn -B -q '-Dmaven.repo.local="
                        + System.getProperty("quorate.repository")
                        + "' compile exec:java")
                .ok()
                .out())
        .contains("repeated: true\nbank/north holds 70\nbank/south holds 30\nwatched: 30\n");
    assertThat(
            Receipt.read(USER.file("example/transfer.receipt.json"))
                .verify(CLUSTER.cluster.genesis()))
        .contains("It set \"bank/south\" to \"30\".");
  }

  private static int total(List<Optional<Bytes>> values) {
    return values.stream().mapToInt(value -> Integer.parseInt(value.orElseThrow().text())).sum();
  }
}
