package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Quorate;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.tx.CommandId;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.ProvedWrite;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A read sees every finished write, and a write's caller learns its fate, on four nodes. */
class FreshReadsStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("fresh");
  private static final User USER = CLUSTER.user;

  @AutoClose private LyingNode node;

  @BeforeAll
  static void start() {
    CLUSTER.up();
  }

  @BeforeEach
  void standBeforeANode() throws IOException {
    node = new LyingNode(CLUSTER.rpc(1));
  }

  @Test
  void aLaggingNodeCannotHideAnotherHomesWrite() {
    long header = CLUSTER.write("lag=old").provedBy().height();
    node.lie =
        call -> {
          if (call.method().equals("commit")) {
            call.parameters().put("height", Long.toString(header));
          }
          return call.pass();
        };
    User reader = new User("fresh-reader");
    reader.run("trust", "--genesis", CLUSTER.cluster.genesis(), "--node", node.address()).ok();
    Map<String, JsonNode> earlier = new ConcurrentHashMap<>();
    Function<LyingNode.Call, JsonNode> lagging = node.lie;
    node.lie =
        call -> {
          JsonNode result = lagging.apply(call);
          earlier.put(call.parameters().path("path").asText(), result);
          return result;
        };
    assertThat(reader.run("get", "lag").ok().line("RESULT")).isEqualTo("old");
    CLUSTER.write("lag=new");

    node.lie = lagging;
    assertThat(reader.run("get", "lag", "--timeout", "6s").exits(4).out())
        .doesNotContain("RESULT", "PROOF", "OK");
    assertThat(reader.run("get", "lag", "--stale").ok().line("RESULT")).isEqualTo("old");

    node.lie =
        call ->
            call.asks(QueryProtocol.READ_INDEX_PATH)
                ? earlier.get(QueryProtocol.READ_INDEX_PATH)
                : lagging.apply(call);
    assertThat(reader.run("get", "lag", "--timeout", "6s").exits(5).line("BAD"))
        .as("a replayed quorum")
        .contains("only 0 of 40");

    node.lie = lagging;
    long changed = lastChange();
    assertThat(
            reader
                .run(
                    "get", "lag", "--linearizable", "--node", node.address() + "," + CLUSTER.rpc(2))
                .ok()
                .line("RESULT"))
        .isEqualTo("new");
    assertThat(lastChange()).as("a read writes nothing").isEqualTo(changed);
    assertThat(reader.home.keyNames()).isEmpty();
  }

  @Test
  void aProofThatWasFetchedEarlyCountsOnlyIfTheStateIsStillTheSame() {
    try (Quorate reader = CLUSTER.client().nodes(CLUSTER.rpc(4).toString()).connect();
        Quorate writer = CLUSTER.client().nodes(CLUSTER.rpc(1).toString()).connect()) {
      for (int turn = 0; turn < 10; turn++) {
        writer.put("turn", Integer.toString(turn));
        assertThat(List.of(reader.get("turn"), reader.get("turn")))
            .containsOnly(Optional.of(Bytes.utf8(Integer.toString(turn))));
      }
    }
  }

  @Test
  void aNodeThatIsTooOldIsNamedAndStillTakesWrites() {
    node.lie =
        call -> {
          if (!call.asks(QueryProtocol.READ_INDEX_PATH)) {
            return call.pass();
          }
          // It does as the released main does with a path that it does not know.
          call.parameters().put("data", "");
          return call.pass();
        };
    USER.run("put", "old=1", "--node", node.address()).ok();
    assertThat(USER.run("get", "old", "--node", node.address()).exits(5).line("BAD"))
        .contains("too old", "--stale");
    USER.run("get", "old", "--node", node.address(), "--stale").ok();
  }

  @ParameterizedTest
  @ValueSource(ints = {-300, -40, 300})
  void theClientsClockDoesNotMatter(int skew) {
    ClientSettings settings =
        Testbed.SETTINGS.withEnvironment(
            Testbed.ENVIRONMENT.withClock(
                InstantSource.offset(Testbed.ENVIRONMENT.clock(), Duration.ofSeconds(skew))));
    try (ChainClient chain = USER.chain(settings);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      Instant before = Testbed.now();
      ProvedWrite written = writer.write(TestCluster.command("skew=" + skew)).orThrow();
      assertThat(written.id().envelope().expiresAt())
          .isBetween(before, Testbed.now().plus(settings.timeout()));
      assertThat(chain.read().get(KeyPath.parse("skew")))
          .hasValue(Bytes.utf8(Integer.toString(skew)));
    }
  }

  @Test
  @Tag("simulated")
  void aWriteThatTimedOutCannotOverwriteALaterOne() {
    AtomicReference<LyingNode.Call> held = new AtomicReference<>();
    node.lie =
        call -> {
          if (!call.method().startsWith("broadcast")) {
            return call.pass();
          }
          held.set(call);
          return Json.object();
        };
    assertThat(
            USER.run("put", "order=first", "--node", node.address(), "--timeout", "6s")
                .exits(1)
                .line("BAD"))
        .contains("never applied");
    USER.run("put", "order=second").ok();
    assertThat(held.get().pass().path("log").asText()).contains("expired");
    CLUSTER.write();
    assertThat(USER.run("get", "order").ok().line("RESULT")).isEqualTo("second");
  }

  @Test
  @Tag("real")
  void anInterruptedWritePrintsAnIdThatOnlyItsOwnChainSettles() throws IOException {
    CompletableFuture<Boolean> sent = new CompletableFuture<>();
    node.lie =
        call ->
            call.method().startsWith("broadcast")
                ? Json.object().put("first", sent.complete(true))
                : call.pass();
    Process put =
        USER.spawn(
            "./quorate put cut=1 --timeout 5s --node " + node.address(), USER.file("put.log"));
    try {
      assertThat(sent).succeedsWithin(User.PATIENCE);
    } finally {
      put.destroy();
    }
    Output printed =
        new Output(
            "put", put.onExit().join().exitValue(), Files.readString(USER.file("put.log")), "");
    String id = printed.exits(6).line("ID");
    String applied = CLUSTER.write("elsewhere=1").id().toString();

    try (TestCluster other = new TestCluster("fresh-other")) {
      other
          .up("--nodes", 1)
          .user
          .run(
              "trust",
              "--genesis",
              CLUSTER.cluster.genesis(),
              "--node",
              CLUSTER.rpc(1),
              "--profile",
              "first")
          .ok();
      for (String asked : List.of(id, applied)) {
        assertThat(other.user.run("result", asked).exits(2).out()).doesNotContain("never", "safe");
      }
    }
    User.patiently()
        .until(
            () ->
                CLUSTER
                    .write()
                    .provedBy()
                    .time()
                    .isAfter(CommandId.parse(id).envelope().expiresAt()));
    assertThat(USER.run("result", id).exits(3).line("BAD")).contains("safe to repeat");
  }

  @Test
  void aWriteThatChangedNothingIsNeverCalledApplied() {
    CLUSTER.write("taken=1");
    String id = USER.run("put", "taken", "2", "--if-absent").exits(1).line("ID");
    assertThat(USER.run("result", id).exits(1).line("STATUS")).isEqualTo("rejected");
    assertThat(USER.run("tx", "hearsay=1").ok().out().lines())
        .doesNotContain("OK")
        .endsWith("OK (not verified)");
  }

  @Test
  void withoutAQuorumOnlyStaleReadsGoOnAndNoTimeIsPromised() {
    CLUSTER.write("halt=before");
    USER.run("cluster", "stop", "node3", "node4").ok();
    try {
      assertThat(USER.run("get", "halt", "--stale").ok().line("RESULT")).isEqualTo("before");
      assertThat(USER.run("get", "halt", "--timeout", "6s").exits(5).line("BAD"))
          .contains("20 of 40", "--stale");
      assertThat(USER.run("put", "halt=during", "--timeout", "6s").exits(6).line("BAD"))
          .contains("whenever it goes on")
          .doesNotContain("until");
    } finally {
      USER.run("cluster", "start").ok();
    }
  }

  @Test
  void aForgedValueIsRefusedAndTheNextNodeIsAsked() {
    CLUSTER.write("forged=true");
    node.lie =
        LyingNode.answering(
            QueryProtocol.PATH,
            proof ->
                Bytes.of(
                    new String(proof.toArray(), ISO_8859_1)
                        .replace("true", "fake")
                        .getBytes(ISO_8859_1)));
    assertThat(
            USER.run("get", "forged", "--node", node.address(), "--json")
                .exits(4)
                .json()
                .path("rule")
                .asText())
        .isEqualTo("PROOF_ROOT");
    assertThat(
            USER.run("get", "forged", "--node", node.address() + "," + CLUSTER.rpc(2), "--raw")
                .ok()
                .out())
        .isEqualTo("true");
  }

  private static long lastChange() {
    try (ChainClient chain = USER.chain(TestCluster.PATIENT)) {
      return chain.read().head().getHeight();
    }
  }
}
