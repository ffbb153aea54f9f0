package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Receipt;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.machine.wasm.TestModule;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Rules;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Succession;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.StateWire;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.KnownCode;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.store.Inspection;
import io.quorate.store.SnapshotFile;
import io.quorate.store.Store;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Opens what a real node and its user stored, at version 1 of every format. The samples are never
 * made anew.
 */
class FrozenIT {
  private static final int LATER_VERSIONS = 30;
  private static final Path SAMPLES = User.CHECKOUT.resolve("acceptance/src/test/resources/frozen");

  @ParameterizedTest
  @CsvSource({"tr,TR,Pacific/Chatham,ISO-8859-9", "ar,EG,America/St_Johns,UTF-16"})
  void theRecordedChainReplaysInAnyPlace(
      String language, String country, String zone, String charset) {
    assertReplays(SAMPLES, language, country, zone, charset);
    assertReplays(SAMPLES.resolve("upgrade"), language, country, zone, charset);
  }

  @Test
  void whatCameWithRulesTwoOpens() {
    Path samples = SAMPLES.resolve("upgrade");
    assertThat(Replay.blocks(samples))
        .map(block -> block.at("/signed_header/header/version/app").asText())
        .startsWith("1")
        .endsWith("2");
    assertThat(
            Receipt.read(samples.resolve("lent.json"))
                .verify(samples.resolve("cluster/genesis.json")))
        .anyMatch(sentence -> sentence.contains("run till() --lend shop"));
    assertThat(
            new KnownCode(
                    samples.resolve("local.json"),
                    GenesisFile.trust(samples.resolve("cluster/genesis.json")).chainId())
                .of("till", Optional.empty()))
        .hasValue(Hash.of(TestModule.putting("shop/till", "1")));
    assertThat(
            Receipt.read(samples.resolve("job.json"))
                .verify(samples.resolve("cluster/genesis.json")))
        .contains("That was stored at \"shop/copy\".");
    Verdict onAJob =
        VerdictFile.parse(
                JsonFile.readEvidence(samples.resolve("wrong-vote/verdict.json"), "verdict"))
            .verify(GenesisFile.trust(samples.resolve("wrong-vote/genesis.json")));
    assertThat(onAJob.convicted()).map(onAJob::nameOf).containsExactly("node4");
    assertThat(GenesisFile.parse(samples.resolve("founded-on-rules-2.json")).rules())
        .isEqualTo(Rules.V2);
  }

  static void assertReplays(
      Path samples, String language, String country, String zone, String charset) {
    Output replayed =
        new User("replay")
            .finish(
                List.of(
                    System.getProperty("java.home") + "/bin/java",
                    "-Duser.language=" + language,
                    "-Duser.country=" + country,
                    "-Duser.timezone=" + zone,
                    "-Dfile.encoding=" + charset,
                    "-cp",
                    "cli/target/quorate.jar:acceptance/target/test-classes",
                    Replay.class.getName(),
                    samples.toString()))
            .ok();
    assertThat(replayed.out())
        .isEqualTo(
            language
                + "_"
                + country
                + " "
                + zone
                + " "
                + charset
                + "\n"
                + Replay.blocks(samples).stream()
                    .skip(1)
                    .map(block -> block.at("/signed_header/header"))
                    .map(
                        header ->
                            Json.hex(header, "app_hash").hex()
                                + " "
                                + Json.hex(header, "last_results_hash").hex()
                                + "\n")
                    .collect(joining()));
  }

  @Test
  void theProfileVerifiesTheRecordedHeadersAndAProof() {
    Trust trust = Profile.read(SAMPLES.resolve("profiles/local.json")).trust();
    assertThat(trust).isEqualTo(GenesisFile.trust(SAMPLES.resolve("cluster/genesis.json")));
    List<VerifiedHeader> headers =
        blocks().stream()
            .map(
                block ->
                    trust.verify(
                        EngineJson.signedHeader(block.path("signed_header")),
                        Replay.validators(SAMPLES)))
            .toList();
    Bytes key = KeyPath.parse("a/f").key();
    var proof =
        Messages.parse(
            QueryWire.Proof.parser(),
            Bytes.of(Disk.read(SAMPLES.resolve("proof.bin"), 10_000)),
            "proof");
    Leaf leaf =
        ProvedPage.verify(
                headers.get(headers.size() - 1).appHash(), Ranges.ofKeys(List.of(key)), proof)
            .find(key);
    assertThat(Entry.decode(leaf.record()).value().held().text()).isEqualTo("3628800");
  }

  @Test
  void theFirstReleasesStoreGoesOnInTheSecondFormat() {
    Path folder = copyOf("store", "frozen-migrated");
    Map<Long, Hash> roots = new TreeMap<>();
    try (Store store = Store.open(folder)) {
      for (int turn = 0; turn < LATER_VERSIONS; turn++) {
        Store.Version newest = store.newest().orElseThrow();
        store.commit(newest.height() + 1, later(newest.state(), turn), Bytes.EMPTY);
      }
      LongStream.rangeClosed(0, store.newest().orElseThrow().height())
          .forEach(height -> roots.put(height, store.at(height).orElseThrow().state().hash()));
    }

    for (Path migrated : List.of(copyOf("store-2", "frozen-store-2"), folder)) {
      try (Store store = Store.open(migrated)) {
        assertThat(Inspection.of(store).earliest()).isZero();
        roots.forEach(
            (height, root) ->
                assertThat(store.at(height).orElseThrow().state().hash()).isEqualTo(root));
        assertThat(store.prune(roots.size() - 3)).isFalse();
        assertThat(Inspection.of(store).earliest()).isEqualTo(roots.size() - 3);
      }
    }
  }

  /** Rewrites one of ten neighbours, so that their page gets patches, and deletes an old key. */
  private static Trie later(Trie state, int turn) {
    return state.with(
        List.of(
            new Leaf(
                KeyPath.parse("a/" + turn % 10).key(),
                Bytes.of(new byte[] {1, 1, 1, (byte) turn}))),
        turn == 5 ? List.of(KeyPath.parse("a/f").key()) : List.of());
  }

  private static Path copyOf(String sample, String home) {
    User user = new User(home);
    user.finish(
            List.of("cp", "-R", SAMPLES.resolve(sample).toString(), user.file("store").toString()))
        .ok();
    return user.file("store");
  }

  @Test
  void theStoreOpensWhole() {
    try (Store store = Store.open(copyOf("store", "frozen-store"))) {
      for (JsonNode block : blocks()) {
        EngineWire.Header header = EngineJson.signedHeader(block.path("signed_header")).getHeader();
        Ranges all = Ranges.of(new Range(Bytes.EMPTY, Bytes.fromHex("ff")));
        ProvedPage page =
            ProvedPage.verify(
                Hash.from(Bytes.of(header.getAppHash())),
                all,
                Recorder.prove(
                    store.at(header.getHeight() - 1).orElseThrow().state(), all, true, 1_000));
        assertThat(page.rest().list()).isEmpty();
        StateWire.Head head = SystemRecords.head(page.find(SystemKeys.HEAD));
        if (!head.getChanges().isEmpty()) {
          assertThat(store.changes(head.getHeight()).orElseThrow().hash().toByteString())
              .isEqualTo(head.getChanges());
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      value = {
        "write -> It set \"a/f\" to \"3628800\".",
        "rejected -> It was rejected",
        "function -> It called primes, the module whose SHA-256 is",
        "repeat -> had no second effect",
        "values -> \"none\" had no value",
        "listing -> exactly the 5 descendant(s)",
        "never -> It never ran."
      })
  void aReceiptStillVerifies(String name, String words) {
    assertThat(
            Receipt.read(SAMPLES.resolve("receipts/" + name + ".json"))
                .verify(SAMPLES.resolve("cluster/genesis.json")))
        .anyMatch(sentence -> sentence.contains(words));
  }

  @Test
  void aReceiptInWhichOneValidatorIsAbsentStillVerifies() {
    assertThat(
            new User("absent-vote")
                .run(
                    "verify",
                    SAMPLES.resolve("absent-vote/receipt.json"),
                    "--genesis",
                    SAMPLES.resolve("absent-vote/genesis.json"))
                .ok()
                .out())
        .contains("(3 of 4,");
  }

  @Test
  void theKeyAndTheClustersSettingsOpen() {
    Home home = new Home(SAMPLES);
    assertThat(Disk.read(SAMPLES.resolve("cluster/genesis.json"), 10_000))
        .asString(UTF_8)
        .contains(home.key("admin").publicKey().toString());
    LocalCluster cluster = new LocalCluster(home, Testbed.HOST);
    assertThat(cluster.layout().open()).isTrue();
    assertThat(cluster.nodes())
        .singleElement()
        .extracting(NodeHome::rpc)
        .hasToString("127.0.0.1:26157");
  }

  @Test
  void aBackupWithAPendingChangeAndAMemberFileOpen() {
    User user = new User("frozen-backup");
    user.run(
            "genesis",
            "assemble",
            SAMPLES.resolve("acme.member.json"),
            "--from",
            SAMPLES.resolve("node.backup"),
            "--out",
            user.file("next"))
        .ok();
    Succession taken = GenesisFile.succession(user.file("next/genesis.json")).orElseThrow();
    assertThat(taken.root().bytes())
        .isEqualTo(
            Json.hex(blocks().get(blocks().size() - 1).at("/signed_header/header"), "app_hash"));
    try (Store store = Store.open(user.file("store"))) {
      SnapshotFile.load(
          new ByteArrayInputStream(Disk.read(user.file("next/state.snapshot"), 100_000)),
          taken.root(),
          store,
          1,
          UnaryOperator.identity());
      assertThat(store.newest().orElseThrow().state().scan(Range.under(SystemKeys.PROPOSALS)))
          .map(leaf -> Proposal.read(leaf).statement().toString())
          .containsExactly("validators add next " + "33".repeat(32) + " --power 10");
    }
  }

  private static List<JsonNode> blocks() {
    return Replay.blocks(SAMPLES);
  }
}
