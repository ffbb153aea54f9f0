package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Receipt;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.PageSource;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.machine.CraftedVotes;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rules;
import io.quorate.protocol.VoteRule;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.simulation.engine.Commits;
import io.quorate.simulation.engine.RpcJson;
import io.quorate.simulation.network.Server;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import okhttp3.Request;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Headers that a quorum has truly signed, and that a client might take for forgeries. */
class UnusualHeadersTest {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("unusual-headers").up();

  private final Trust root = GenesisFile.trust(CLUSTER.cluster.genesis());
  private final VerifiedHeader header = CLUSTER.write("a=1").provedBy();

  @Test
  void aVoteThatOnlyTheEngineAcceptsCompletesAQuorumEvenInAHandover() {
    Hash successors = Hash.of(Bytes.utf8("other validators"));
    var handover =
        crafted(
            signed(
                header.header().toBuilder()
                    .setNextValidatorsHash(successors.toByteString())
                    .build(),
                3));
    assertThat(
            root.through(List.of(handover), Long.MAX_VALUE, each -> {})
                .setAt(header.height() + 1)
                .getValue())
        .isEqualTo(successors);
    assertThatThrownBy(() -> root.judgingVotesBy(VoteRule.STRICT).verify(handover))
        .hasMessageContaining("20 of 40");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void aReceiptWithSuchAVoteVerifiesAndCountsItOnlyIfItIsNeeded(int signers) {
    assertThat(
            Receipt.parse(receiptUnder(crafted(signed(header.header(), signers))).toString())
                .verify(CLUSTER.cluster.genesis()))
        .anyMatch(sentence -> sentence.contains("had the value \"1\""));
    assertThat(
            receiptUnder(crafted(signed(header.header(), signers)))
                .at("/provedUnder/signers")
                .asInt())
        .isEqualTo(3);
  }

  @Test
  void suchAVoteConvictsItsSignerAndAnEarlierVerdictWithoutThatStillHolds() {
    var fork =
        DisputeWire.Evidence.newBuilder()
            .setBlock(signed(header.header(), 4))
            .setRival(
                crafted(
                    signed(
                        header.header().toBuilder()
                            .setAppHash(Hash.of(Bytes.EMPTY).toByteString())
                            .build(),
                        4)))
            .build();
    assertThat(
            Stream.of(VoteRule.ENGINE, VoteRule.STRICT)
                .map(
                    rule ->
                        VerdictFile.of(
                                Verdict.reach(root.judgingVotesBy(rule), fork, anyone -> true))
                            .verify(root)
                            .convicted()
                            .size()))
        .containsExactly(4, 3);
  }

  @Test
  void laterRulesAskForANewerReleaseAndAreNeitherReadNorJudged() {
    int later = Rules.NEWEST.version() + 1;
    var future =
        signed(
            header.header().toBuilder()
                .setVersion(header.header().getVersion().toBuilder().setApp(later))
                .build(),
            4);
    String advice = "Install a release that has rules " + later;
    assertThatThrownBy(
            () ->
                Verdict.reach(
                    root,
                    DisputeWire.Evidence.newBuilder().setBlock(future).build(),
                    anyone -> true))
        .hasMessageContaining(advice);

    Runnable undo =
        Testbed.WORLD
            .orElseThrow()
            .network()
            .intercept(
                CLUSTER.rpc(1),
                server ->
                    new Server() {
                      @Override
                      public JsonNode post(JsonNode request) {
                        return request.path("method").asText().equals("commit")
                            ? Json.object().set("result", RpcJson.commit(future.getSignedHeader()))
                            : server.post(request);
                      }
                    });
    try {
      User guest = CLUSTER.guest("unusual-headers-guest");
      guest.run("keys", "new", "own").ok();
      assertThat(Stream.of(guest.run("get", "a"), guest.run("put", "a=2")))
          .allSatisfy(refused -> assertThat(refused.exits(2).line("BAD")).contains(advice));
    } finally {
      undo.run();
    }
  }

  private JsonNode receiptUnder(EngineWire.LightBlock block) {
    PageSource pages =
        new PageSource() {
          @Override
          public <T> T page(Request request, Function<ProvedPage, T> reader) {
            return reader.apply(
                ProvedPage.verify(
                    request.root(),
                    request.query(),
                    LyingNode.rpcOf(CLUSTER.rpc(1)).prove(request.encode())));
          }

          @Override
          public List<EngineWire.LightBlock> handoversBefore(long height) {
            return List.of();
          }
        };
    return Receipts.ofValues(
        new ProvedState(pages, root.verify(block)), List.of(KeyPath.parse("a")));
  }

  private EngineWire.LightBlock signed(EngineWire.Header unsigned, int signers) {
    List<Commits.Voter> voters =
        IntStream.rangeClosed(1, signers)
            .mapToObj(node -> new Commits.Voter(CLUSTER.validatorKey(node), header.time()))
            .toList();
    return header.encode().toBuilder()
        .setSignedHeader(Commits.sign(unsigned, 0, header.validators(), voters))
        .build();
  }

  private static EngineWire.LightBlock crafted(EngineWire.LightBlock block) {
    return CraftedVotes.craft(block, CLUSTER.validatorKey(1));
  }
}
