package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Quorate;
import io.quorate.client.Txn;
import io.quorate.client.WriteResult;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.PendingEnvelope;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * User functions on four nodes. TutorialsIT runs the page that takes one from source to receipt.
 */
class FunctionsStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("functions");
  private static final User USER = CLUSTER.user;
  private static final String ENDLESS = "loop > br 0 end";

  static Path example(String name) {
    return User.CHECKOUT.resolve("examples/functions/" + name + "/" + name + ".wasm");
  }

  @BeforeAll
  static void start() {
    // Functions run hot, and need the optimising compiler.
    USER.variables.remove("QUORATE_JAVA_OPTIONS");
    CLUSTER.up("--drills");
    USER.variables.put("QUORATE_TIMEOUT", "60s");
  }

  @Test
  void onlyTheGrantedCodeMovesABalance() throws IOException {
    String code = USER.run("fn", "deploy", "transfer", example("transfer"), "--raw").ok().out();
    String alice = USER.run("keys", "new", "alice", "--raw").ok().out().strip();
    String account = "bank/" + alice;
    USER.run("grant", code, "bank").ok();
    assertThat(USER.run("fn", "try", "transfer()", "--key", "alice").exits(1).line("BAD"))
        .contains("no rights");
    assertThat(
            USER.run("fn", "deploy", "slip", example("transfer").resolveSibling("transfer.c"))
                .exits(2)
                .line("BAD"))
        .contains("was not sent");
    USER.run("grant", alice, "fn/transfer").ok();
    CLUSTER.write(account + "=50");
    String pay = "transfer(\"" + "b".repeat(64) + "\",\"30\")";

    JsonNode tried = USER.run("fn", "try", pay, "--key", "alice", "--json").ok().json();
    assertThat(tried.path("verified").asBoolean(true)).isFalse();
    assertThat(tried.path("writes")).hasSize(2);
    Output paid = USER.run("run", pay, "--key", "alice").ok();
    assertThat(List.of(paid.line("RESULT"), paid.line("CODE"), paid.line("FUEL")))
        .containsExactly("20", "transfer " + code, tried.path("fuel").asText());
    assertThat(
            USER.run("fn", "show", "transfer", "--out", USER.file("back.wasm")).ok().line("GRANT"))
        .isEqualTo("bank");
    assertThat(Files.mismatch(USER.file("back.wasm"), example("transfer"))).isEqualTo(-1);

    assertThat(USER.run("put", account + "=99", "--key", "alice").exits(1).line("BAD"))
        .contains("no grant");
    Disk.write(
        USER.file("thief.wasm"),
        TestModule.running("i32.const 0 i32.const 69 i32.const 69 i32.const 2 call $put")
                .data(account + "99")
                .bytes()
                .toByteString()
            ::writeTo);
    USER.run("fn", "deploy", "transfer", USER.file("thief.wasm"), "--key", "alice").ok();
    assertThat(USER.run("run", pay, "--key", "alice").exits(1).line("BAD"))
        .contains("It needs a grant to its code");
    assertThat(USER.run("get", account, "--raw").ok().out()).isEqualTo("20");

    assertThat(USER.run("fn", "ls", "--raw").ok().out()).contains("transfer\n");
    USER.run("fn", "remove", "transfer").ok();
    USER.run("fn", "show", "transfer").exits(3);
  }

  @Test
  @Tag("simulated")
  void eachAbuseEndsInOneProvedFailureOnEveryNode() {
    SigningKey stranger = SigningKey.generate(new SecureRandom());
    USER.run("grant", stranger.publicKey(), "fn").ok();
    Map<Bytes, String> abuses =
        Map.of(
            TestModule.running(ENDLESS).bytes(), "needs more than its 32,000,000 fuel",
            TestModule.running("call f0").bytes(), "nest deeper than 1,000",
            TestModule.running("loop > i32.const 16 memory.grow 0 br 0 end").bytes(),
                "more than 16 MiB",
            TestModule.running("").pages(257).bytes(), "Run it as a job",
            TestModule.running("").bytes().slice(0, 100), "it is malformed",
            TestModule.running("i32.const 0 i32.const 1 i32.const 0 i32.const 1 call $put")
                    .data("a")
                    .bytes(),
                "may not write a.");
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(stranger)) {
      abuses.forEach(
          (module, words) -> {
            ProvedWrite failed =
                writer.write(
                    Command.of(new Statement.Deploy("bad", module), Language.statement("bad()")));
            assertThat(failed.outcome().failure().message()).contains(words);
            long later = CLUSTER.write("alive=1").height();
            for (int node = 1; node <= 4; node++) {
              try (ChainClient one = through(node)) {
                assertThat(
                        ((Fate.Ran) one.readAt(later).fate(failed.id().envelope()))
                            .record()
                            .outcome(failed.id()))
                    .isEqualTo(failed.outcome());
              }
            }
          });
    }
  }

  @Test
  @Tag("simulated")
  void writesBehindAQueueOfEndlessLoopsAreAllApplied() {
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      writer
          .write(
              Command.of(
                  new Statement.Deploy("spin", TestModule.running(ENDLESS).bytes()),
                  new Statement.Deploy("sieve", module("primes"))))
          .orThrow();
      List<Command> endless =
          List.of(TestCluster.command("spin()").withFuel(Limits.TRANSACTION_FUEL));
      // Sent all at once, since a simulated block takes no longer for being full.
      List<CompletableFuture<PendingEnvelope>> sending =
          Stream.generate(() -> Testbed.async(() -> writer.send(endless))).limit(40).toList();
      List<PendingEnvelope> heavy = sending.stream().map(Testbed::join).toList();
      PendingEnvelope last =
          writer.send(
              List.of(TestCluster.command("sieve(\"1000\")").withFuel(Limits.TRANSACTION_FUEL)));
      ProvedWrite light = CLUSTER.write("light=1");
      ProvedWrite waited = Testbed.join(last.outcome(0));
      assertThat(waited.outcome().value().text()).isEqualTo("168");
      assertThat(light.height()).as("the light write passed the queue").isLessThan(waited.height());
      assertThat(heavy)
          .allMatch(
              pending -> Testbed.join(pending.outcome(0)).outcome().failure().is(Code.OUT_OF_FUEL));
    }
  }

  /** A node that differed in a result or in its fuel would stop at that block. */
  @Test
  @Tag("real")
  void fuelIsTheSameColdAndWarmAndAfterARestartAndAStateSync() {
    USER.run("fn", "deploy", "primes", example("primes")).ok();
    USER.run("fn", "deploy", "approval", example("approval")).ok();
    Supplier<Outcome> call = () -> CLUSTER.write("primes(\"1000000\")").outcome();
    Outcome first = call.get();
    assertThat(first.value().text()).isEqualTo("78498");
    assertThat(Stream.generate(call).limit(8)).containsOnly(first);

    USER.run("cluster", "stop", "node2").ok();
    USER.run("cluster", "start").ok();
    assertThat(USER.run("cluster", "add-node").ok().err()).contains("fetched the state");
    assertThat(call.get()).isEqualTo(first);
    USER.run("grant", Hash.of(module("approval")), "docs").ok();
    CLUSTER.write("approval(\"propose\",\"1\",\"text\",\"" + "b".repeat(64) + "\")");
    long later = CLUSTER.write().height();
    for (int node : List.of(2, 5)) {
      try (ChainClient one = through(node)) {
        assertThat(one.readAt(later).get(KeyPath.parse("docs/1/draft")))
            .hasValue(Bytes.utf8("text"));
      }
    }
    USER.run("cluster", "remove-node", "node5").ok();
  }

  @Test
  @Tag("simulated")
  void callsThatNeedMoreThanTheFirstGuessAreAllApplied() {
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      writer.write(Command.of(new Statement.Deploy("heavy", module("primes")))).orThrow();
      List<ProvedWrite> calls =
          Stream.generate(() -> writer.submit(Command.of(Language.statement("heavy(\"1000000\")"))))
              .limit(30)
              .toList()
              .stream()
              .map(Testbed::join)
              .toList();
      assertThat(calls).allMatch(call -> call.outcome().failure() == null);
      ProvedWrite later = writer.write(Command.of(Language.statement("heavy(\"1000000\")")));
      assertThat(later.command().fuel())
          .as("the limit is learned")
          .isBetween(later.outcome().fuel(), 2 * later.outcome().fuel());
    }
  }

  @Test
  @Tag("simulated")
  void theJudgeRunsAFunctionAgainFromTheReadProof() {
    USER.run("fn", "deploy", "count", example("primes")).ok();
    Instant began = Testbed.now();
    CLUSTER.write("wrong=count(\"10\")");
    assertThat(TestCluster.texts(CLUSTER.verdictOn(began, "faulty-minority").path("convicted")))
        .containsExactly("node4");
    USER.run("cluster", "repair").ok();
    CLUSTER.awaitCase(began, "faulty-minority", "closed");
  }

  @Test
  @Tag("real")
  void theGatewayAndTheLibraryDeployAndNameTheCode() throws IOException {
    String hash = Hash.of(module("greet")).toString();
    try (TestGateway gateway = new TestGateway(CLUSTER, "");
        Quorate quorate = CLUSTER.client().connect()) {
      JsonNode answer =
          gateway.expect(
              200,
              gateway.post(
                  "/v1/txn",
                  "{'then': [{'op': 'deploy', 'name': 'web', 'moduleBase64': '"
                      + module("greet").base64()
                      + "'}, {'op': 'run', 'call': 'web(\\'web\\')'}]}"));
      assertThat(
              List.of(
                  answer.at("/functions/0/hash").asText(), answer.at("/results/1/value").asText()))
          .containsExactly(hash, "Hello, web");
      WriteResult result =
          quorate.write(
              Txn.create().deploy("hi", module("greet")).run("hi(\"Java\")").removeFunction("hi"));
      assertThat(result.functions()).isEqualTo(Map.of("hi", hash));
      assertThat(result.values()).map(Bytes::text).containsExactly(hash, "Hello, Java", hash);

      quorate.write(Txn.create().deploy("note", TestModule.putting("notes/a", "1")));
      assertThat(
              gateway
                  .expect(409, gateway.post("/v1/run", "{'call': 'note()'}"))
                  .path("code")
                  .asInt())
          .isEqualTo(Code.FORBIDDEN_TO_CODE.number());
      gateway.expect(400, gateway.post("/v1/run", "{'call': 'note()', 'lend': [null]}"));
      gateway.expect(
          409,
          gateway.post(
              "/v1/run", "{'call': 'note()', 'lend': ['notes'], 'code': ['note=" + hash + "']}"));
      gateway.expect(200, gateway.post("/v1/run", "{'call': 'note()', 'lend': ['notes']}"));
      assertThatThrownBy(
              () -> quorate.write(Txn.create().run("note()").lend("notes").code("note", hash)))
          .hasMessageContaining("other code");
      quorate.write(Txn.create().run("note()").lend("notes"));
    }
  }

  @Test
  void thePageShowsTheSourceThatItBuilds() throws IOException {
    assertThat(User.CHECKOUT.resolve("docs/functions.md"))
        .content()
        .contains(Files.readString(example("greet").resolveSibling("greet.c")));
  }

  private static Bytes module(String name) {
    return Bytes.of(Disk.read(example(name), Limits.FUNCTION_BYTES));
  }

  private static ChainClient through(int node) {
    return USER.chain(TestCluster.PATIENT.withNodes(List.of(CLUSTER.rpc(node))));
  }
}
