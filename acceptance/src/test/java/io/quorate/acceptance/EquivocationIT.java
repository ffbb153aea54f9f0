package io.quorate.acceptance;

import static io.quorate.acceptance.TestCluster.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.rpc.EngineJson;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Validators that sign twice. The tests do the second signing, with the validators' own keys. */
class EquivocationIT {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("equivocation");

  @BeforeAll
  static void start() {
    // One story convicts the chain, and the other must still be able to write to it.
    CLUSTER.up("--nodes", 2, "--open").user.run("trust", "--alone").ok();
  }

  @Test
  void twoVotesThatTheEngineRecordsConvictTheirSigner() {
    Instant began = Instant.now();
    VerifiedHeader header = CLUSTER.write("a=1").provedBy();
    CLUSTER.write();
    ObjectNode call = Json.object();
    call.putObject("evidence")
        .put("type", "tendermint/DuplicateVoteEvidence")
        .putObject("value")
        .put("TotalVotingPower", "20")
        .put("ValidatorPower", "10")
        .put("Timestamp", header.time().toString())
        .<ObjectNode>set("vote_a", prevote(header, ""))
        .set("vote_b", prevote(header, "ab".repeat(32)));
    try (ChainClient chain = CLUSTER.user.chain(TestCluster.PATIENT)) {
      chain.nodes().ask(node -> node.call("broadcast_evidence", call));
    }
    CLUSTER.write();

    JsonNode found = CLUSTER.awaitCase(began, "double-signing", "open");
    assertThat(texts(found.path("convicted"))).containsExactly("node2");
    assertThat(found.path("height").asLong()).isEqualTo(header.height());
  }

  @Test
  void aClientWhoseWitnessHasAnotherHeaderReportsTheFork() throws IOException {
    Instant began = Instant.now();
    VerifiedHeader header = CLUSTER.write("b=1").provedBy();
    User guest =
        CLUSTER.guest(
            "equivocation-guest",
            "--witness",
            CLUSTER.rpc(2),
            "--judge",
            CLUSTER.cluster.judge().address());
    guest.run("get", "b").ok();
    try (LyingNode liar = new LyingNode(CLUSTER.rpc(1))) {
      liar.lie =
          LyingNode.editing(
              "commit",
              result -> {
                ((ObjectNode) result.at("/signed_header/header"))
                    .put("evidence_hash", "0".repeat(64));
                LyingNode.sign(
                    result.path("signed_header"),
                    header.validators(),
                    List.of(CLUSTER.validatorKey(1), CLUSTER.validatorKey(2)));
              });
      Output refused = guest.run("get", "b", "--node", liar.address(), "--json").exits(4);
      assertThat(refused.json().path("rule").asText()).isEqualTo("NOT_CONVICTED");

      assertThat(texts(CLUSTER.awaitCase(began, "fork", "open").path("convicted")))
          .containsExactly("node1", "node2");
      String saved = refused.err().replaceFirst("(?s).*The verdict is in (\\S+)\\.\\s.*", "$1");
      assertThat(guest.run("verify", saved).ok().line("KIND")).isEqualTo("fork");
      assertThat(guest.run("judge", "submit", saved).ok().line("KIND")).isEqualTo("fork");
    }
    guest.run("get", "b").exits(4);
  }

  /** Returns node 2's vote in the engine's JSON. An empty hash is a vote for no block. */
  private static JsonNode prevote(VerifiedHeader header, String block) {
    SigningKey key = CLUSTER.validatorKey(2);
    ObjectNode vote =
        Json.object()
            .put("type", EngineHashes.PREVOTE)
            .put("height", Long.toString(header.height()))
            .put("round", 0)
            .put("timestamp", header.time().toString())
            .put("validator_address", key.publicKey().address().hex())
            .put("validator_index", header.validators().keys().indexOf(key.publicKey()));
    vote.putObject("block_id")
        .put("hash", block)
        .putObject("parts")
        .put("total", block.isEmpty() ? 0 : 1)
        .put("hash", block);
    return vote.put(
        "signature",
        key.sign(EngineHashes.vote(EngineJson.vote(vote, header.header().getChainId()).getVote()))
            .base64());
  }
}
