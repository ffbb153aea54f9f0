package io.quorate.acceptance;

import static io.quorate.acceptance.TestCluster.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.simulation.network.Server;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.simulation.world.World;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a monitor tells the Judge of a chain that stands still, and when it says nothing. */
class MonitorTest {
  /** Longer than the quorum timeout, and shorter than the wait for a block that is only slow. */
  private static final Duration A_WHILE = Duration.ofSeconds(15);

  @AutoClose private final TestCluster cluster = new TestCluster("monitor");
  private final World world = Testbed.WORLD.orElseThrow();
  private final List<Runnable> undo = new ArrayList<>();

  @BeforeEach
  void start() {
    cluster.up().write("a=1");
  }

  @AfterEach
  void endTheLies() {
    undo.forEach(Runnable::run);
  }

  @Test
  void aBlockIsOnlySlowWhileAQuorumAgreesOrIsStillRunningIt() throws IOException {
    Claim own = halt();
    answers(3, Claim.sign(own.block(), own.outputs(), cluster.validatorKey(3)));
    BlockRef earlier =
        new BlockRef(own.block().chainId(), own.block().height() - 1, own.block().hash());
    Runnable silence = answers(4, Claim.sign(earlier, own.outputs(), cluster.validatorKey(4)));
    assertQuiet();
    silence.run();
    assertQuiet(Duration.ofSeconds(3));
    undo.forEach(Runnable::run);
    assertReportsSilent(own, "node3", "node4");
  }

  @Test
  void oneValidatorCannotAnswerForOthers() throws IOException {
    Claim own = halt();
    Stream.of(3, 4)
        .forEach(
            node -> answers(node, Claim.sign(own.block(), own.outputs(), cluster.validatorKey(2))));
    assertReportsSilent(own, "node3", "node4");
  }

  @Test
  void aNodeThatIsCatchingUpRaisesNothing() throws IOException {
    for (int node = 1; node <= 2; node++) {
      undo.add(
          world
              .network()
              .intercept(
                  cluster.rpc(node),
                  honest ->
                      new Server() {
                        @Override
                        public JsonNode post(JsonNode request) {
                          JsonNode reply = honest.post(request);
                          Optional.ofNullable((ObjectNode) reply.findValue("sync_info"))
                              .ifPresent(sync -> sync.put("catching_up", true));
                          return reply;
                        }
                      }));
    }
    Claim own = halt();
    assertQuiet();
    undo.forEach(Runnable::run);
    assertReportsSilent(own, "node3", "node4");
  }

  /** Kills two nodes, makes a block due, and returns the first node's claim on its last. */
  private Claim halt() {
    Testbed.sleep(Duration.ofSeconds(1));
    cluster.kill(List.of(cluster.node(3), cluster.node(4)));
    EngineRpc first = LyingNode.rpcOf(cluster.rpc(1));
    try (ChainClient chain = cluster.user.chain(Testbed.SETTINGS)) {
      Claim own = first.claim(Long.MAX_VALUE);
      first.broadcast(
          Envelope.sign(
                  chain.chainId(),
                  Testbed.ENVIRONMENT.randomBytes(Envelope.NONCE_SIZE),
                  Testbed.now().plusSeconds(60).getEpochSecond(),
                  List.of(Command.of().withFuel(Limits.LEAST_FUEL)),
                  cluster.admin())
              .encode());
      return own;
    }
  }

  /** Has a dead node's address give a claim, and returns what ends that. */
  @CanIgnoreReturnValue
  private Runnable answers(int node, Claim claim) {
    SimulatedProcess process = world.process("node" + node, "stand-in", text -> {});
    world
        .network()
        .listen(
            cluster.rpc(node),
            process,
            new Server() {
              @Override
              public JsonNode post(JsonNode request) {
                ObjectNode reply = Json.object();
                reply
                    .withObject("/result/response")
                    .put("value", Bytes.of(claim.signed()).base64());
                return reply;
              }
            });
    undo.add(process::kill);
    return process::kill;
  }

  private void assertQuiet() throws IOException {
    assertQuiet(A_WHILE);
  }

  private void assertQuiet(Duration span) throws IOException {
    Testbed.sleep(span);
    assertThat(cluster.cases()).isEmpty();
    assertThat(cluster.log(1)).doesNotContain("QUORUM");
  }

  private void assertReportsSilent(Claim own, String... silent) throws IOException {
    Testbed.sleep(Duration.ofSeconds(6));
    assertThat(cluster.cases())
        .singleElement()
        .satisfies(
            found -> {
              assertThat(found.path("kind").asText()).isEqualTo("unreachable");
              assertThat(found.path("height").asLong()).isEqualTo(own.block().height());
              assertThat(texts(found.path("silent"))).containsExactly(silent);
              assertThat(texts(found.path("reportedBy"))).containsExactly("node1", "node2");
              assertThat(found.path("convicted")).isEmpty();
            });
    assertThat(cluster.log(1))
        .containsOnlyOnce(
            "NO CLUSTER QUORUM! No block follows block " + own.block().height() + ".");
  }
}
