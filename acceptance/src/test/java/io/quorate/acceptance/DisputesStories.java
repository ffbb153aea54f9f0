package io.quorate.acceptance;

import static io.quorate.acceptance.TestCluster.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.state.SignedBlock;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.dispute.Alarm;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The troubles that a chain outlives. Each story leaves the cluster well. */
class DisputesStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("disputes");
  private static final User USER = CLUSTER.user;

  private Instant began;

  @BeforeAll
  static void start() {
    assertThat(USER.run("cluster", "up", "--open", "--drills").ok().line("DRILLS"))
        .startsWith("on");
    CLUSTER.write("earlier=1");
  }

  @BeforeEach
  void noteTheTime() {
    began = Testbed.now();
  }

  @Test
  @Tag("simulated")
  void aSplitIsDecidedAndRepaired() throws IOException {
    Output unverified = USER.run("txverify", "wrong=34").exits(6);
    assertThat(unverified.out()).endsWith("BAD : Cannot verify tentative result '34'!\n");
    JsonNode split = CLUSTER.verdictOn(began, "split");
    assertThat(texts(split.path("convicted"))).containsExactly("node3", "node4");
    assertThat(texts(split.at("/right/claimedBy"))).containsExactly("node1", "node2");
    assertThat(split.path("wrong")).as("all drills give one false state").hasSize(1);
    for (int node = 1; node <= 4; node++) {
      assertThat(CLUSTER.log(node))
          .containsOnlyOnce(
              "NO CLUSTER QUORUM! No block follows block " + unverified.line("HEIGHT") + ".");
    }

    assertThat(USER.run("cluster", "repair").ok().line("REPAIRED")).isEqualTo("node3 node4");
    JsonNode closed = CLUSTER.awaitCase(began, "split", "closed");
    assertThat(closed.path("convicted")).isEqualTo(split.path("convicted"));
    assertThat(casesSinceTheBeginning()).as("four monitors made one case").hasSize(1);
    CLUSTER.write("later=sum(earlier,wrong)");
    assertThat(USER.run("get", "later", "--node", CLUSTER.rpc(4)).ok().line("RESULT"))
        .isEqualTo("35");
    USER.run("get", "wrong/forged", "--node", CLUSTER.rpc(3)).exits(3);
  }

  @Test
  void aFaultyNodeReportsItselfAndRejoins() throws IOException {
    Output verified = USER.run("txverify", "wrong=4").ok();
    JsonNode minority = CLUSTER.verdictOn(began, "faulty-minority");
    assertThat(CLUSTER.log(4)).contains("DISAGREEMENT WITH CLUSTER QUORUM!");
    Output shown = USER.run("judge", "show", minority.path("id").asText()).ok();
    assertThat(shown.line("CONVICTED")).isEqualTo("node4");
    assertThat(shown.line("REPORTERS")).isEqualTo("node4");
    assertThat(shown.line("HEIGHT")).isEqualTo(verified.line("HEIGHT"));
    assertThat(shown.line("RIGHT")).startsWith(verified.line("PROOF"));
    assertThat(shown.line("COMMAND")).startsWith("wrong=\"4\"");
    assertThat(shown.line("KEYS")).isEqualTo("wrong/forged");

    // A second trigger, which node 4 meets only when it catches up.
    CLUSTER.write("wrong=44");
    assertThat(USER.run("node", "repair", "--dir", CLUSTER.node(4).folder()).exits(2).line("BAD"))
        .contains("seems to be running");
    USER.run("cluster", "stop", "node4").ok();
    USER.run("node", "repair", "--dir", CLUSTER.node(4).folder()).ok();
    USER.run("cluster", "start").ok();
    CLUSTER.awaitCase(began, "faulty-minority", "closed");
    assertThat(USER.run("get", "wrong", "--node", CLUSTER.rpc(4)).ok().line("RESULT"))
        .isEqualTo("44");
    User.patiently()
        .until(
            () ->
                CLUSTER
                    .write()
                    .provedBy()
                    .signerKeys()
                    .contains(CLUSTER.validatorKey(4).publicKey()));
  }

  @Test
  void stoppedNodesAreNotConvictedAndTheCaseClosesWhenTheyReturn() {
    CLUSTER.cluster.stop(CLUSTER.cluster.parts(List.of("3", "4")));
    Instant written = Testbed.now();
    USER.run("put", "waiting=1", "--timeout", "2s").exits(6);
    JsonNode lost = CLUSTER.verdictOn(written, "unreachable");
    assertThat(lost.path("convicted")).isEmpty();
    assertThat(texts(lost.path("silent"))).containsExactly("node3", "node4");

    USER.run("cluster", "start").ok();
    assertThat(CLUSTER.awaitCase(began, "unreachable", "closed").path("convicted")).isEmpty();
  }

  @Test
  @Tag("simulated")
  void aDisputeRaisedWhileTheJudgeIsDownArrivesWhenItIsUp() {
    List<JsonNode> before = CLUSTER.cases();
    CLUSTER.kill(CLUSTER.cluster.judge().daemon());
    USER.run("judge", "cases").exits(5);
    CLUSTER.write("wrong=2");
    Path outbox = CLUSTER.node(2).monitor().resolve("outbox");
    User.patiently().until(() -> !Disk.names(outbox, ".report").isEmpty());
    CLUSTER.kill(List.of(CLUSTER.node(2)));

    assertThat(USER.run("cluster", "repair").ok().line("REPAIRED")).isEqualTo("node2");
    List<JsonNode> cases = CLUSTER.cases();
    CLUSTER.kill(CLUSTER.cluster.judge().daemon());
    USER.run("cluster", "start", "judge").ok();
    assertThat(USER.run("judge", "cases", "--json").ok().json())
        .containsExactlyElementsOf(cases)
        .hasSize(before.size() + 1);
    assertThat(texts(cases.get(before.size()).path("convicted"))).containsExactly("node2");
    User.patiently().until(() -> Disk.names(outbox, ".report").isEmpty());
  }

  @Test
  @Tag("simulated")
  void anIdleChainRaisesNothing() throws IOException {
    long written = CLUSTER.write().provedBy().height();
    String log = CLUSTER.log(1);
    try (ChainClient chain = USER.chain(TestCluster.PATIENT)) {
      User.patiently().until(() -> chain.readSettled().header().height() > written);
    }
    assertThat(CLUSTER.log(1).substring(log.length())).doesNotContain("QUORUM");
    assertThat(casesSinceTheBeginning()).isEmpty();
  }

  @Test
  void aDoctoredOrIncompleteReadProofConvictsNobody() {
    CLUSTER.write("price=5");
    long height = CLUSTER.write("total=sum(price,price)").height();
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        JudgeClient judge = CLUSTER.judge()) {
      SignedBlock block = chain.block(height);
      Trie before =
          ShownTrie.read(
              chain
                  .nodes()
                  .ask(
                      node ->
                          node.prove(
                              OptionalLong.of(height - 1),
                              Ranges.of(new Range(Bytes.EMPTY, Bytes.fromHex("ff"))),
                              true)));
      Bytes price = KeyPath.parse("price").key();
      Trie doctored =
          before.with(
              List.of(
                  new Leaf(
                      price, new Entry(1, HeldValue.of(Bytes.utf8("6")), Tally.NONE).encode())),
              List.of());
      var accusation =
          DisputeWire.Evidence.newBuilder()
              .setBlock(block.header().encode())
              .addAllTransactions(block.transactions().stream().map(Bytes::toByteString).toList())
              .addNext(chain.readAt(height).header().encode())
              .addAlarms(
                  Alarm.sign(BlockRef.of(block.header()), true, List.of(), CLUSTER.validatorKey(1))
                      .signed());
      Function<QueryWire.Proof, JsonNode> with =
          proof -> judge.submit(EvidenceCodec.encode(accusation.setReadProof(proof).build()));

      assertThat(
              List.of(
                  with.apply(LyingNode.showing(doctored, leaf -> false)),
                  with.apply(LyingNode.showing(before, leaf -> leaf.key().equals(price)))))
          .extracting(found -> found.path("kind").asText() + found.path("convicted"))
          .containsOnly("undecided[]");
      JsonNode decided = with.apply(LyingNode.showing(before, leaf -> false));
      assertThat(decided.path("kind").asText() + decided.path("convicted"))
          .isEqualTo("false-accusation[]");
    }
  }

  private List<JsonNode> casesSinceTheBeginning() {
    return CLUSTER.cases().stream()
        .filter(found -> Json.time(found, "openedAt").isAfter(began))
        .toList();
  }
}
