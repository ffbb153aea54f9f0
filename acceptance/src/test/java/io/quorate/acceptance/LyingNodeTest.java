package io.quorate.acceptance;

import static io.quorate.acceptance.LyingNode.asking;
import static io.quorate.acceptance.LyingNode.editing;
import static io.quorate.acceptance.LyingNode.proving;
import static io.quorate.acceptance.LyingNode.showing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.RejectedException;
import io.quorate.client.VerificationFailedException;
import io.quorate.evidence.state.Listing;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rule;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.proxy.rpc.EngineRpc;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each story first gets the truth through the liar, then changes one thing and expects the rule
 * that objects.
 */
class LyingNodeTest {
  /** With three validators, two are exactly 2/3. */
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("liar");

  private static final KeyPath KEY = KeyPath.parse("a/b");
  private static final String LONG_VALUE = "a value that is too long to lie in its leaf";

  private static long earlier;
  private static ProvedWrite sum;
  private static List<SigningKey> keys;
  @AutoClose private LyingNode liar;
  private ClientSettings settings;

  @BeforeAll
  static void fill() {
    CLUSTER.up("--nodes", 3, "--open");
    earlier = CLUSTER.write("a/b=9").height();
    sum = CLUSTER.write("a/b=10", "a/c=" + LONG_VALUE, "a/d=1", "z/y=5", "sum(a/b,a/d)");
    keys = IntStream.rangeClosed(1, 3).mapToObj(CLUSTER::validatorKey).toList();
  }

  @BeforeEach
  void standBeforeANode() throws IOException {
    liar = new LyingNode(CLUSTER.rpc(1));
    settings =
        Testbed.SETTINGS.withNodes(List.of(liar.address())).withTimeout(Duration.ofSeconds(5));
  }

  @Test
  void anotherValue() {
    assertRefused(
        LyingNodeTest::get, "10", proving(proof -> with(proof, leaf(KEY, "11"))), Rule.PROOF_ROOT);
  }

  @Test
  void anotherLongValue() {
    assertRefused(
        chain -> chain.read().get(KeyPath.parse("a/c")).orElseThrow().text(),
        LONG_VALUE,
        proving(proof -> withAttachment(proof, Bytes.utf8(LONG_VALUE.replace('a', 'o')))),
        Rule.ATTACHMENT);
  }

  @Test
  void aTrueProofOfAnotherKey() {
    assertRefused(
        LyingNodeTest::get,
        "10",
        asking(
            query ->
                query
                    .clearRanges()
                    .addAllRanges(Ranges.ofKeys(List.of(KeyPath.parse("z/y").key())).encode())),
        Rule.PROOF_COMPLETE);
  }

  @Test
  void aTrueProofOfAnotherHeight() {
    assertRefused(
        LyingNodeTest::get, "10", asking(query -> query.setHeight(earlier)), Rule.PROOF_ROOT);
  }

  @Test
  void aTrueHeaderOfAnotherHeight() {
    assertRefused(
        chain -> chain.readAt(earlier).get(KEY).orElseThrow().text(),
        "9",
        call -> {
          if (call.method().equals("commit")) {
            call.parameters().remove("height");
          }
          return call.pass();
        },
        Rule.ASKED_HEIGHT);
  }

  @Test
  void trueAnswersOfAnotherChain() {
    try (TestCluster other = new TestCluster("liar-other")) {
      other.up("--nodes", 1, "--open").write("a/b=10");
      EngineRpc there = LyingNode.rpcOf(other.rpc(1));
      assertRefused(
          LyingNodeTest::get,
          "10",
          call -> there.call(call.method(), call.parameters()),
          Rule.SAME_CHAIN);
      assertRefused(
          LyingNodeTest::get,
          "10",
          proving(
              proof -> there.prove(OptionalLong.empty(), Ranges.ofKeys(List.of(KEY.key())), true)),
          Rule.PROOF_ROOT);
    }
  }

  @Test
  void falseAbsence() {
    assertRefused(
        LyingNodeTest::get,
        "10",
        proving(proof -> showing(ShownTrie.read(proof), leaf -> leaf.key().equals(KEY.key()))),
        Rule.PROOF_COMPLETE);
    assertRefused(
        LyingNodeTest::get,
        "10",
        proving(
            proof ->
                showing(ShownTrie.read(proof).with(List.of(), List.of(KEY.key())), leaf -> false)),
        Rule.PROOF_ROOT);
  }

  @Test
  void aListingWithAnEntryAdded() {
    assertRefused(
        LyingNodeTest::ls,
        List.of("b", "c", "d"),
        proving(proof -> with(proof, leaf(KeyPath.parse("a/e"), "1"))),
        Rule.PROOF_ROOT);
  }

  @Test
  void aListingWithAnEntryHidden() {
    assertRefused(
        LyingNodeTest::ls,
        List.of("b", "c", "d"),
        proving(
            proof ->
                showing(
                    ShownTrie.read(proof), leaf -> leaf.key().equals(KeyPath.parse("a/c").key()))),
        Rule.PROOF_COMPLETE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aForgedResultOrFailure(boolean failed) {
    TxId id = sum.id().envelope();
    Function<ChainClient, Object> result =
        chain ->
            ((Fate.Ran) chain.readSettled().fate(id)).record().outcomes().get(0).value().text();
    Leaf forged = forgedRecord(id, failed);
    assertRefused(
        result,
        "11",
        proving(proof -> withAttachment(proof, forged.attachment().load())),
        Rule.ATTACHMENT);
    assertRefused(result, "11", proving(proof -> with(proof, forged)), Rule.PROOF_ROOT);
  }

  @Test
  void aWriteThatALiarCallsFailedIsUnknownUntilAnHonestNodeIsAsked() {
    Bytes failure = forgedRecord(sum.id().envelope(), true).attachment().load();
    liar.lie = proving(proof -> withAttachment(proof, failure));
    JsonNode unknown =
        CLUSTER.user.run("put", "w=1", "--node", liar.address(), "--json").exits(6).json();
    assertThat(unknown.path("rule").asText()).isEqualTo("ATTACHMENT");
    assertThat(CLUSTER.user.run("result", unknown.path("id").asText()).ok().line("STATUS"))
        .isEqualTo("applied");
  }

  @Test
  void aNodeThatRefusesAWriteAndSubmitsItIsNotBelieved() {
    liar.lie =
        editing(
            "broadcast_tx_sync",
            result -> ((ObjectNode) result).put("code", 9).put("log", "no rights"));
    try (ChainClient chain = chain(settings.withTimeout(User.PATIENCE));
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      assertThat(writer.write(TestCluster.command("get(a/b)")).outcome().value().text())
          .isEqualTo("10");
    }
  }

  @Test
  void aWriteThatANodeSwallowsIsSentToTheNextOrProvedToHaveExpired() {
    liar.lie = call -> call.method().startsWith("broadcast") ? Json.object() : call.pass();
    try (ChainClient chain =
            chain(TestCluster.PATIENT.withNodes(List.of(liar.address(), CLUSTER.rpc(2))));
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      assertThat(writer.write(TestCluster.command("get(a/b)")).outcome().value().text())
          .isEqualTo("10");
    }
    try (ChainClient chain = chain(settings);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {

      assertThatExceptionOfType(RejectedException.class)
          .isThrownBy(() -> writer.write(TestCluster.command("never=1")))
          .withMessageContaining("proved to have expired");
    }
  }

  @Test
  void aHeaderFromBeforeAWriteCannotSettleIt() {
    // Keys that have retired since could sign such a header, and date it past the write's expiry.
    Function<LyingNode.Call, JsonNode> backdated =
        call -> {
          if (!call.method().equals("commit")) {
            return call.pass();
          }
          call.parameters().put("height", Long.toString(earlier));
          JsonNode result = call.pass();
          ((ObjectNode) result.at("/signed_header/header")).put("time", "2100-01-01T00:00:00Z");
          LyingNode.sign(result.path("signed_header"), setOf(keys), keys);
          return result;
        };
    liar.lie = editing("broadcast_tx_sync", result -> liar.lie = backdated);
    try (ChainClient chain = chain(settings);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      assertThatExceptionOfType(OutcomeUnknownException.class)
          .isThrownBy(() -> writer.write(TestCluster.command("get(a/b)")));
    }
  }

  @Test
  void aCursorThatWouldSpoilTheNextQuery() {
    ByteString cursor = KEY.key().append(Bytes.of(new byte[Limits.CURSOR_BYTES])).toByteString();
    assertRefused(
        LyingNodeTest::get,
        "10",
        proving(proof -> proof.toBuilder().setCursor(cursor).build()),
        Rule.WELL_FORMED);
  }

  @Test
  void aStaleHeader() {
    Function<LyingNode.Call, JsonNode> stale =
        call -> {
          if (call.method().equals("commit")) {
            call.parameters().put("height", Long.toString(earlier + 1));
          }
          return call.pass();
        };
    assertRefused(LyingNodeTest::get, "10", stale, Rule.NO_GOING_BACK);

    // A profile that has seen nothing learns it from the validators, or for a stale read from its
    // age.
    liar.lie = stale;
    try (ChainClient chain = chain(settings)) {
      assertBreaks(() -> get(chain), Rule.FRESH);
    }
    settings =
        settings
            .withStale(true)
            .withEnvironment(
                Testbed.ENVIRONMENT.withClock(
                    Clock.fixed(
                        CLUSTER.write().provedBy().time().plus(settings.maxAge()),
                        ZoneOffset.UTC)));
    try (ChainClient chain = chain(settings)) {
      assertBreaks(() -> get(chain), Rule.FRESH);
      liar.lie = LyingNode.Call::pass;
      assertThat(get(chain)).isEqualTo("10");
    }
  }

  @Test
  void exactlyTwoThirdsOfThePower() {
    liar.lie =
        editing(
            "commit", result -> LyingNode.sign(result.path("signed_header"), setOf(keys), keys));
    try (ChainClient chain = chain(settings)) {
      assertThat(get(chain)).as("signed anew by all").isEqualTo("10");
    }
    assertRefused(
        LyingNodeTest::get,
        "10",
        editing(
            "commit",
            result ->
                LyingNode.sign(result.path("signed_header"), setOf(keys), keys.subList(0, 2))),
        Rule.QUORUM);
  }

  @Test
  void oneSignerTwice() {
    assertRefused(
        LyingNodeTest::get,
        "10",
        editing(
            "commit",
            result -> {
              ArrayNode votes = (ArrayNode) result.at("/signed_header/commit/signatures");
              votes.set(1, votes.get(0));
            }),
        Rule.ONE_VOTE_EACH);
  }

  @Test
  void aValidatorSetThatNoHandoverLedTo() {
    // Two of the three real keys are in it, which would satisfy a client that skips on a third.
    List<SigningKey> usurpers = List.of(keys.get(0), keys.get(1), CLUSTER.admin());
    assertRefused(
        LyingNodeTest::get,
        "10",
        call -> {
          JsonNode result = call.pass();
          if (call.method().equals("commit")
              && result.at("/signed_header/header/height").asLong() > earlier) {
            ((ObjectNode) result.at("/signed_header/header"))
                .put("validators_hash", setOf(usurpers).hash().toString());
            LyingNode.sign(result.path("signed_header"), setOf(usurpers), usurpers);
          } else if (call.method().equals("validators")
              && call.parameters().path("height").asLong() > earlier) {
            ArrayNode members = ((ObjectNode) result).putArray("validators");
            usurpers.forEach(
                key -> members.add(EngineJson.identity(key.publicKey()).put("voting_power", 10)));
          }
          return result;
        },
        Rule.KNOWN_VALIDATORS);
  }

  @Test
  void anotherAppHashUnderTrueSignatures() {
    assertRefused(
        LyingNodeTest::get,
        "10",
        editing(
            "commit",
            result ->
                ((ObjectNode) result.at("/signed_header/header")).put("app_hash", "0".repeat(64))),
        Rule.COMMIT_MATCHES_HEADER);
  }

  @Test
  void aBlockWithOtherTransactionsOrResults() {
    assertRefused(
        chain -> chain.block(earlier).transactions().size(),
        1,
        editing("block", result -> ((ArrayNode) result.at("/block/data/txs")).add("YT0x")),
        Rule.BLOCK_CONTENT);
    assertRefused(
        chain -> chain.results(chain.readAt(earlier)).get(0).getCode(),
        0,
        editing(
            "block_results", result -> ((ObjectNode) result.at("/txs_results/0")).put("code", 27)),
        Rule.BLOCK_CONTENT);
  }

  @Test
  void noFlippedByteOfAProofGivesAnotherAnswer() {
    try (ChainClient chain = chain(settings)) {
      ProvedState state = chain.read();
      KeyPath key = KeyPath.parse("a/c");
      int size =
          chain
              .nodes()
              .ask(
                  node ->
                      node.prove(
                          OptionalLong.of(state.height()), Ranges.ofKeys(List.of(key.key())), true))
              .getSerializedSize();
      assertThat(state.get(key)).hasValue(Bytes.utf8(LONG_VALUE));
      for (int index : IntStream.range(0, size).toArray()) {
        liar.lie =
            editing(
                "abci_query",
                result -> {
                  byte[] proof = Json.base64(result.path("response"), "value").toArray();
                  proof[index] = (byte) (proof[index] ^ (1 << index % 8));
                  ((ObjectNode) result.path("response")).put("value", Bytes.of(proof).base64());
                });
        assertThatExceptionOfType(VerificationFailedException.class)
            .as("byte %d", index)
            .isThrownBy(() -> state.get(key));
      }
    }
  }

  @Test
  void theCommandNamesALiarAndTurnsToTheNextNode() {
    liar.lie = proving(proof -> with(proof, leaf(KEY, "11")));
    assertThat(CLUSTER.user.run("get", "a/b", "--node", liar.address()).exits(4).out())
        .contains(liar.address().toString())
        .doesNotContain("RESULT", "OK");
    Output served =
        CLUSTER.user.run("get", "a/b", "--node", liar.address(), "--node", CLUSTER.rpc(2)).ok();
    assertThat(served.line("RESULT")).isEqualTo("10");
    assertThat(served.err()).contains("Passed over " + liar.address());
  }

  private static Object get(ChainClient chain) {
    return chain.read().get(KEY).orElseThrow().text();
  }

  private static Object ls(ChainClient chain) {
    List<String> names = new ArrayList<>();
    chain
        .read()
        .keys(Listing.of(KeyPath.parse("a"), false))
        .forEach(child -> names.add(child.name()));
    return names;
  }

  /** The lie meets a new client, whose profile remembers the honest answer. */
  private void assertRefused(
      Function<ChainClient, Object> question,
      Object truth,
      Function<LyingNode.Call, JsonNode> lie,
      Rule rule) {
    liar.lie = LyingNode.Call::pass;
    try (ChainClient chain = chain(settings)) {
      assertThat(question.apply(chain)).isEqualTo(truth);
    }
    liar.lie = lie;
    try (ChainClient chain = new ChainClient(profile(), settings)) {
      assertBreaks(() -> question.apply(chain), rule);
    }
  }

  private void assertBreaks(ThrowingCallable question, Rule rule) {
    assertThatExceptionOfType(VerificationFailedException.class)
        .isThrownBy(question)
        .withMessageContaining(liar.address().toString())
        .satisfies(refusal -> assertThat(refusal.rule()).as(refusal.getMessage()).isEqualTo(rule));
  }

  /** Connects with a profile that knows only the genesis. */
  private static ChainClient chain(ClientSettings settings) {
    Profile.fresh(GenesisFile.trust(CLUSTER.cluster.genesis()), Testbed.now()).write(profile());
    return new ChainClient(profile(), settings);
  }

  private static Path profile() {
    return CLUSTER.user.home.profile("deceived");
  }

  private static Leaf forgedRecord(TxId id, boolean failed) {
    Outcome outcome =
        new Outcome(
            sum.outcome().command(),
            failed ? Failure.of(Code.FORBIDDEN) : null,
            false,
            failed ? List.of() : List.of(Bytes.utf8("12")));
    return new TxRecord(sum.height(), Instant.EPOCH, CLUSTER.admin().publicKey(), List.of(outcome))
        .toLeaf(id);
  }

  private static Leaf leaf(KeyPath key, String value) {
    return new Leaf(
        key.key(), new Entry(sum.height(), HeldValue.of(Bytes.utf8(value)), Tally.NONE).encode());
  }

  private static QueryWire.Proof with(QueryWire.Proof proof, Leaf leaf) {
    return showing(ShownTrie.read(proof).with(List.of(leaf), List.of()), any -> false);
  }

  private static QueryWire.Proof withAttachment(QueryWire.Proof proof, Bytes content) {
    return proof.getAttachmentsCount() == 0
        ? proof
        : proof.toBuilder()
            .setAttachments(
                0, proof.getAttachments(0).toBuilder().setContent(content.toByteString()))
            .build();
  }

  private static ValidatorSet setOf(List<SigningKey> members) {
    return new ValidatorSet(
        members.stream().map(key -> new ValidatorSet.Member(key.publicKey(), 10)).toList());
  }
}
