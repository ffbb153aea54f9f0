package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Change;
import io.quorate.client.ChangeRange;
import io.quorate.client.Quorate;
import io.quorate.client.Receipt;
import io.quorate.client.RejectedException;
import io.quorate.client.Txn;
import io.quorate.client.UnreachableException;
import io.quorate.client.Watch;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.machine.wasm.TestModule;
import io.quorate.operations.shards.DirectoryMover;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.TxWire;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWriter;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One tree on three shards of one validator each. */
class ShardsStories {
  private static final TestCluster CLUSTER = new TestCluster("shards");
  private static final User USER = CLUSTER.user;
  private static Bank bank;
  private static Quorate client;

  @BeforeAll
  static void start() {
    CLUSTER.up("--shards", 3);
    bank = new Bank(CLUSTER, "bank", 8);
    client = CLUSTER.client().connect();
  }

  @AfterAll
  static void stop() {
    Stream.ofNullable(client).forEach(Quorate::close);
    Stream.ofNullable(bank).forEach(Bank::close);
    CLUSTER.close();
  }

  @Test
  void aTimeAndAHistoryReachBackAcrossAMove() {
    client.write(Txn.create().put("roving/a", "1").put("roving/b", "1"));
    Testbed.sleep(Duration.ofMillis(20));
    Instant before = Testbed.now();
    Testbed.sleep(Duration.ofMillis(20));
    client.write(Txn.create().put("roving/a", "2").put("roving/gone", "1").delete("roving/gone"));
    int home = bank.tree.stateOf(ReadConsistency.NEWEST, KeyPath.parse("roving")).shard();
    USER.run("shards", "move", "roving", home % 3 + 1, "--timeout", "60s").ok();
    client.put("roving/a", "3");

    assertThat(client.readAt(before).get("roving/a")).contains(Bytes.utf8("1"));
    assertThat(RangesTest.differences(client.readAt(before), client.read(), "roving"))
        .containsExactly("roving/a 1 3");
    assertThat(RangesTest.differences(client.readAt(before), client.read(), "/"))
        .filteredOn(found -> found.startsWith("roving"))
        .containsExactly("roving/a 1 3");
    List<Change> since = client.read().history(ChangeRange.of("roving/a").since(before)).changes();
    assertThat(since)
        .extracting(change -> change.value().orElseThrow().text())
        .containsExactly("3", "2");
    assertThat(
            client
                .read()
                .history(ChangeRange.of("roving/a").after(since.get(0)).limit(1))
                .changes())
        .containsExactly(since.get(1));
    assertThat(client.read().receipt(ChangeRange.of("roving/a")).verify(CLUSTER.cluster.genesis()))
        .anyMatch(said -> said.contains("exactly the 1 change(s) since it came from shard " + home))
        .anyMatch(said -> said.contains("exactly the 2 change(s)"));
    assertThat(
            client
                .read()
                .receipt(ChangeRange.of("roving/gone").since(since.get(0).time()))
                .verify(CLUSTER.cluster.genesis()))
        .singleElement()
        .asString()
        .contains("exactly the 0 change(s) from " + since.get(0).time());
    assertThat(USER.run("history", "roving/gone", "--since", 2).ok().line("NOTE"))
        .contains("came from shard " + home);
  }

  @Test
  void theSameCommandsAndReceiptsWork() throws IOException {
    Path write = USER.file("write.json");
    Path values = USER.file("values.json");
    String id =
        USER.run(
                "txn",
                "--then",
                "bank2/note=two",
                "--then",
                "bank3/note=get(bank2/note)",
                "--receipt",
                write,
                "--timeout",
                "60s")
            .ok()
            .line("ID");
    assertThat(USER.run("result", id).ok().line("SHARD")).isEqualTo("2");
    assertThat(USER.run("result", id, "--shard", 1).ok().line("SHARD")).isEqualTo("2");
    assertThat(
            USER.run("get", "bank2/note", "bank3/note", "--receipt", values, "--timeout", "60s")
                .ok()
                .out())
        .contains("RESULT: two\nKEY: bank3/note\nRESULT: two", "SHARD: 3 at height");
    assertThat(
            new User("shards-auditor")
                .run("verify", values, "--genesis", CLUSTER.cluster.genesis())
                .ok()
                .out())
        .contains(
            "shard-2, \"bank2/note\" had the value \"two\"",
            "shard-3, \"bank3/note\" had the value \"two\"");
    assertThat(Receipt.read(write).verify(CLUSTER.cluster.genesis()))
        .contains("It set \"bank3/note\" to \"two\".");
    assertThat(USER.run("get", "bank2/note", "--shard", 1).exits(2).line("BAD"))
        .contains("belongs to another shard");
    assertThat(USER.run("get", "bank1/0", "--node", CLUSTER.rpc(2)).exits(4).line("BAD"))
        .contains("another shard")
        .doesNotContain("anew");
    assertThat(USER.run("shards", "--json").ok().json().at("/map/bank3").asInt()).isEqualTo(3);

    List<String> rows =
        IntStream.range(0, 1_500)
            .mapToObj(
                i ->
                    "{\"key\":\"bank" + (1 + i % 3) + "/rows/" + i + "\",\"value\":\"v" + i + "\"}")
            .toList();
    USER.run("import", Files.write(USER.file("rows.jsonl"), rows), "--timeout", "60s").ok();
    USER.run("export", USER.file("all.jsonl"), "--timeout", "60s").ok();
    List<String> all = Files.readAllLines(USER.file("all.jsonl"));
    assertThat(all)
        .containsAll(rows)
        .isSortedAccordingTo(
            Comparator.comparing(
                row -> KeyPath.parse(Json.parse(row.getBytes(UTF_8)).path("key").asText()).key()));
  }

  @Test
  void aShardsLackOfAKeyIsNoReceiptOfItsAbsence() {
    ChainClient first = bank.tree.shards().get(1);
    assertThatThrownBy(() -> Receipts.ofValues(first.read(), List.of(KeyPath.parse("bank2/0"))))
        .hasMessageContaining("belongs to another shard");
  }

  @Test
  void newDirectoriesAndCallsAreSpread() {
    List<String> names = IntStream.range(0, 6).mapToObj(i -> "new" + i).toList();
    names.forEach(name -> client.put(name + "/n", "7"));
    assertThat(
            Set.copyOf(
                bank.tree
                    .reader()
                    .locate(names.stream().map(KeyPath::parse).collect(toSet()))
                    .values()))
        .containsOnly(1, 2, 3);
    assertThat(client.read().list("/")).containsAll(names);

    try (TreeWriter writer = bank.tree.writer(CLUSTER.admin(), Dispatcher.Policy.ROUND_ROBIN)) {
      List<ProvedWrite> runs =
          Stream.generate(() -> writer.write(TestCluster.command("sum(new0/n,new1/n)")))
              .limit(3)
              .toList();
      assertThat(runs).map(run -> run.outcome().value().text()).containsOnly("14");
      assertThat(runs).map(run -> run.shard()).containsExactlyInAnyOrder(1, 2, 3);
    }
  }

  @Test
  void rightsAndFunctionsHoldOnEveryShard() {
    SigningKey alice = USER.home.ensureKey("alice", Testbed.ENVIRONMENT);
    bank.writer
        .write(Command.of(new Statement.Grant(alice.publicKey(), KeyPath.parse("bank3"))))
        .orThrow();
    client.write(
        Txn.create()
            .deploy(
                "mark",
                TestModule.running(
                        "i32.const 0 i32.const 7 i32.const 14 i32.const 1 call $put i32.const 7"
                            + " i32.const 7 i32.const 14 i32.const 1 call $put")
                    .data("bank3/mbank2/m5")
                    .bytes()));
    try (Quorate hers = CLUSTER.client().key("alice").connect()) {
      hers.put("bank3/hers", "1");
      assertThatThrownBy(() -> hers.write(Txn.create().run("mark()").lend("/")))
          .isInstanceOf(RejectedException.class)
          .hasMessageContaining("may not write bank2/m");
    }
    assertThat(client.get("bank3/m")).isEmpty();
    client.write(Txn.create().run("mark()").lend("bank2").lend("bank3"));
    assertThat(client.read().getAll(List.of("bank2/m", "bank3/m")))
        .containsOnly(Optional.of(Bytes.utf8("5")));
  }

  @Test
  @Tag("real")
  void theGatewayRoutes() throws IOException {
    try (TestGateway gateway = new TestGateway(CLUSTER, "")) {
      JsonNode written =
          gateway.expect(
              200,
              gateway.post(
                  "/v1/txn",
                  "{'then':[{'op':'put','key':'bank3/g','value':'1'},{'op':'put','key':'bank1/g','value':'2'}]}"));
      assertThat(gateway.get("/v1/result?id=" + written.path("id").asText()).path("shard").asInt())
          .isEqualTo(3);
      JsonNode values = gateway.get("/v1/values?key=bank1/g&key=bank3/g&receipt=true");
      assertThat(values.path("shards")).hasSize(2);
      assertThat(
              gateway
                  .expect(
                      200,
                      gateway
                          .request("/v1/verify")
                          .POST(HttpRequest.BodyPublishers.ofString(values.toString())))
                  .path("proved"))
          .hasSize(2);
      assertThat(gateway.get("/v1/ls?limit=2").path("next").asText()).isEqualTo("bank2");
      assertThat(gateway.get("/v1/status?shard=2").path("chain").asText()).endsWith(".shard-2");
    }
  }

  @Test
  void nodesFinishWhatClientsLeftAtEachPhaseEvenIfAllAreKilled() {
    Map<Bank.Phase, TxId> left = new EnumMap<>(Bank.Phase.class);
    Stream.of(Bank.Phase.values())
        .forEach(phase -> left.put(phase, bank.abandon(left.size(), phase)));
    CLUSTER.kill(CLUSTER.cluster.nodes());
    USER.run("cluster", "start").ok();
    bank.awaitNothingLeft();
    int number = 0;
    for (Map.Entry<Bank.Phase, TxId> transfer : left.entrySet()) {
      bank.check(number++, transfer.getKey(), transfer.getValue());
    }
    bank.checkTotal();
  }

  @Test
  @Tag("simulated")
  void forgedAndReplayedProofsAreRefused() {
    Envelope envelope = bank.sign(5, Duration.ofSeconds(38));
    TxId id = envelope.id();
    bank.relayer.prepare(envelope, List.of(2, 3), Testbed.ENVIRONMENT.deadline(User.PATIENCE));
    try (TreeClient hasty = CLUSTER.client().timeout(Duration.ofSeconds(2)).connect()) {
      assertThatThrownBy(
              () ->
                  hasty.values(ReadConsistency.NEWEST, List.of(KeyPath.parse(bank.account(2, 5)))))
          .as("no read sees a locked key")
          .isInstanceOf(UnreachableException.class);
    }
    var decide =
        ShardStep.Kind.DECIDE
            .step()
            .setEnvelope(envelope.encode().toByteString())
            .addAllEvidence(
                Stream.of(2, 3)
                    .map(shard -> bank.relayer.evidence(shard, SystemKeys.prepared(id), 1))
                    .toList());
    Supplier<ShardWire.Step.Builder> finish =
        () ->
            ShardStep.Kind.FINISH
                .step()
                .addIds(id.bytes().toByteString())
                .addEvidence(bank.relayer.evidence(1, SystemKeys.decision(id), 2));
    refuses(1, decide.clone().setEvidence(0, emptied(decide.getEvidence(0))), "ATTACHMENT");
    refuses(
        1,
        decide.clone().setEvidence(0, decide.getEvidence(1).toBuilder().setShard(2)),
        "SAME_CHAIN");
    refuses(
        1,
        decide.clone().setEnvelope(bank.sign(5, Duration.ofSeconds(50)).encode().toByteString()),
        "The proof of another shard");
    refuses(2, finish.get(), "FOLLOWS_FROM_EVIDENCE");

    bank.relayer.decide(envelope, Testbed.ENVIRONMENT.deadline(User.PATIENCE));
    var decision = finish.get();
    refuses(
        2,
        decision.clone().setEvidence(0, emptied(decision.getEvidence(0))),
        "ATTACHMENT|done already");
    bank.awaitNothingLeft();
    refuses(
        2,
        ShardStep.Kind.PREPARE.step().setEnvelope(envelope.encode().toByteString()).setWork(1),
        "done already|expired");
    refuses(1, decide.setWork(1), "run before|expired");
    refuses(2, decision.setWork(1), "done already");
    bank.check(5, Bank.Phase.DECIDED, id);
  }

  @Test
  void aMoveUnderLoadLosesNothingAndOldMapsCatchUp() throws Exception {
    Txn fill =
        Txn.create().put("busy/count", "0").put("busy/large", "v".repeat(Limits.VALUE_BYTES));
    client.write(fill);
    IntStream.range(0, 2_500)
        .mapToObj(i -> client.writeAsync(Txn.create().put("busy/keys/" + i, "" + i)))
        .toList()
        .forEach(Testbed::join);
    client.put("bank1/count", "0");
    Txn once = Txn.create().run("increment(busy/keys/0)").requestId("once");
    client.write(once);
    int start = bank.tree.stateOf(ReadConsistency.NEWEST, KeyPath.parse("busy")).shard();
    AtomicLong acknowledged = new AtomicLong();
    AtomicLong across = new AtomicLong();
    AtomicBoolean going = new AtomicBoolean(true);
    try (Watch watch = client.watch("busy/count")) {
      List<CompletableFuture<Void>> writers =
          Stream.of(false, false, true)
              .map(
                  crossing ->
                      CompletableFuture.runAsync(
                          () -> {
                            for (Txn add = Txn.create().run("increment(busy/count)");
                                going.get();
                                acknowledged.incrementAndGet()) {
                              client.write(
                                  crossing
                                      ? Txn.create()
                                          .run("increment(bank1/count)")
                                          .run("increment(busy/count)")
                                      : add);
                              across.addAndGet(crossing ? 1 : 0);
                              Testbed.ENVIRONMENT
                                  .deadline(Duration.ofSeconds(1))
                                  .pause(Duration.ofMillis(200));
                            }
                          },
                          Testbed.ENVIRONMENT.scheduler()))
              .toList();
      try {
        for (int hop = 0; hop < 2; hop++) {
          long goal = acknowledged.get() + 6;
          User.patiently()
              .until(() -> acknowledged.get() >= goal || writers.stream().anyMatch(Future::isDone));
          if (hop == 0) {
            USER.run("shards", "move", "busy", start % 3 + 1, "--timeout", "60s").ok();
          } else {
            // Its client is gone after the first step.
            bank.writer
                .write(Command.of(new Statement.Move(KeyPath.parse("busy"), (start + 1) % 3 + 1)))
                .orThrow();
          }
        }
        assertThat(bank.tree.reader().locate(Set.of(KeyPath.parse("busy"))))
            .containsValue((start + 1) % 3 + 1);
      } finally {
        going.set(false);
      }
      writers.forEach(Testbed::join);
      assertThat(
              Stream.generate(
                      () -> watch.poll(User.PATIENCE).orElseThrow().value().orElseThrow().text())
                  .limit(acknowledged.get())
                  .distinct())
          .hasSize((int) acknowledged.get());
    }
    assertThat(client.write(once).repeated()).as("a request id outlives the moves").isTrue();
    Map<String, String> held = new HashMap<>();
    client.read().forEach("busy", (key, value) -> held.put(key, value.text()));
    assertThat(held)
        .hasSize(2_502)
        .containsEntry("busy/count", "" + acknowledged.get())
        .containsEntry("busy/keys/0", "1")
        .containsEntry("busy/keys/2499", "2499");
    assertThat(held.get("busy/large")).hasSize(Limits.VALUE_BYTES);
    assertThat(client.get("bank1/count")).contains(Bytes.utf8("" + across.get()));
    assertThat(USER.run("history", "busy/count", "--json").ok().json().path("changes"))
        .hasSize((int) acknowledged.get() + 1);
    bank.awaitNothingLeft();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  @Tag("simulated")
  void theOthersServeTheirKeysWhileAShardIsStopped(int stopped) {
    int other = 3 - stopped;
    User guest = CLUSTER.guest("shards-guest");
    CLUSTER.kill(List.of(CLUSTER.node(stopped)));
    try (Quorate fresh = CLUSTER.client().connect()) {
      fresh.write(
          Txn.create()
              .put("bank" + other + "/up", "yes" + stopped)
              .put("bank3/up", "yes" + stopped));
      assertThat(guest.run("get", "bank3/up", "--raw").ok().out()).isEqualTo("yes" + stopped);
      assertThat(fresh.write(Txn.create().run("factorial(\"5\")")).value().text()).isEqualTo("120");
      assertThatThrownBy(
              () ->
                  fresh.write(
                      Txn.create().put("bank3/up", "no").put("bank" + stopped + "/up", "no")))
          .isInstanceOf(UnreachableException.class)
          .hasMessageContaining("of shard " + stopped);
      assertThat(USER.run("shards").exits(5).out())
          .containsPattern("CHAIN: 3 .* at height")
          .containsPattern("CHAIN: " + stopped + " .* failed");
      assertThat(fresh.get("bank3/up")).contains(Bytes.utf8("yes" + stopped));
    } finally {
      USER.run("cluster", "start").ok();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNodeThatDropsOrAltersWorkIsReportedAndGetsNoMore(boolean alters) throws IOException {
    AtomicInteger taken = new AtomicInteger();
    try (LyingNode liar = new LyingNode(CLUSTER.rpc(1));
        JudgeClient judge = CLUSTER.judge();
        Quorate through =
            CLUSTER
                .client()
                .nodes(liar.address().toString(), CLUSTER.rpc(1).toString())
                .connect()) {
      liar.lie =
          call -> {
            if (!call.method().equals("broadcast_tx_sync")) {
              return call.pass();
            }
            taken.incrementAndGet();
            if (alters) {
              call.honest().broadcast(altered(Json.base64(call.parameters(), "tx")));
            }
            return Json.object().put("code", 0);
          };
      through.put("bank1/dropped", "once");
      JsonNode suspicion =
          User.patiently()
              .until(
                  () ->
                      judge.suspicions().stream()
                          .filter(
                              one -> one.path("node").asText().equals(liar.address().toString()))
                          .findAny(),
                  Optional::isPresent)
              .orElseThrow();
      assertThat(suspicion.path("alteredAt").asLong() > 0).isEqualTo(alters);
      int before = taken.get();
      through.put("bank1/dropped", "twice");
      assertThat(taken).hasValue(before);
      assertThat(judge.cases(Map.of("chain", bank.tree.main().chainId())))
          .noneMatch(found -> !found.path("convicted").isEmpty());
      assertThat(USER.run("judge", "suspicions").ok().out()).contains("SUSPECT: " + liar.address());
    }
  }

  @Test
  void aRebalanceBringsTogetherWhatIsUsedTogether() {
    List<KeyPath> pair = List.of(KeyPath.parse("left"), KeyPath.parse("right"));
    DirectoryMover mover = new DirectoryMover(bank.writer);
    assertThat(List.of(mover.move(pair.get(0), 2), mover.move(pair.get(1), 3))).containsOnly(0L);
    // Each shard's newest blocks then hold nothing else, and nothing needs to stay apart.
    for (int round = 0; round < 6; round++) {
      bank.writer.write(TestCluster.command("left/n=1", "right/n=1")).orThrow();
      try (ChainWriter first = bank.tree.shards().get(1).writer(CLUSTER.admin())) {
        Testbed.join(
                first
                    .send(
                        IntStream.range(0, 10)
                            .mapToObj(
                                i ->
                                    TestCluster.command(i % 2 == 0 ? "near=1" : "far=1")
                                        .withFuel(20_000))
                            .toList())
                    .outcome(0))
            .orThrow();
      }
    }
    JsonNode plan =
        USER.run("shards", "rebalance", "--blocks", 6, "--timeout", "60s", "--json").ok().json();
    assertThat(plan.path("gain").asDouble()).isGreaterThan(1.2);
    assertThat(Set.copyOf(bank.tree.reader().locate(Set.copyOf(pair)).values())).hasSize(1);
    assertThat(client.read().getAll(List.of("left/n", "right/n")))
        .containsOnly(Optional.of(Bytes.utf8("1")));
  }

  private static Bytes altered(Bytes transaction) {
    TxWire.Body body =
        Messages.parse(
            TxWire.Body.parser(),
            transaction.slice(5, transaction.size() - PublicKey.SIGNATURE_SIZE),
            "body");
    return Envelope.sign(
            body.getChainId(),
            Bytes.of(body.getNonce()),
            body.getExpiry(),
            List.of(Command.of().withFuel(Limits.LEAST_FUEL)),
            CLUSTER.admin())
        .encode();
  }

  private static ShardWire.Evidence emptied(ShardWire.Evidence evidence) {
    QueryWire.Proof page = evidence.getPages(0);
    return evidence.toBuilder()
        .setPages(
            0,
            page.toBuilder().setAttachments(0, page.getAttachments(0).toBuilder().clearContent()))
        .build();
  }

  private static void refuses(int shard, ShardWire.Step.Builder step, String why) {
    assertThatThrownBy(
            () ->
                bank.tree
                    .shards()
                    .get(shard)
                    .nodes()
                    .rpc(CLUSTER.rpc(shard), Testbed.ENVIRONMENT.deadline(User.PATIENCE))
                    .broadcast(ShardStep.encode(step.build())))
        .isInstanceOf(NodeFailure.class)
        .hasMessageFindingMatch(why);
  }
}
