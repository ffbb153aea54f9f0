package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Quorate;
import io.quorate.client.Txn;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a slip of the hand, an odd file or an odd machine must not cost, on one closed node. */
class SafeDefaultsStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("defaults");
  private static final User USER = CLUSTER.user;

  @BeforeAll
  static void start() {
    CLUSTER.up("--nodes", 1);
  }

  @Test
  void whatIsStoredIsWhatWasTyped() {
    CLUSTER.write("typed/bal=100");
    USER.run("put", "typed/pw=ab###cd").exits(2);
    USER.run("put", "typed/bal=sum(typed/bal,\"-5\"").exits(2);
    USER.run(
            "txn",
            "--then",
            "typed/q=get(\"a###b\")###why",
            "--then-put",
            "typed/l",
            "--sum(a,b)###c",
            "--then",
            "typed/m=get(typed/l)")
        .ok();
    assertThat(
            USER.run("get", "typed/bal", "typed/q", "typed/m", "--json")
                .ok()
                .json()
                .findValuesAsText("value"))
        .containsExactly("100", "a###b", "--sum(a,b)###c");
  }

  @Test
  @Tag("real")
  void theWholeTreeIsDeletedOnlyByForce() throws IOException {
    CLUSTER.write("kept=1");
    assertThat(USER.run("del", "-r", "/").exits(2).line("BAD")).contains("--force");
    USER.run("txn", "--then", "del -r /").exits(2);
    assertThatExceptionOfType(InputException.class).isThrownBy(() -> Txn.create().deleteTree("/"));
    try (TestGateway gateway = new TestGateway(CLUSTER, "")) {
      gateway.expect(400, gateway.post("/v1/del", "{'key':'/','recursive':true}"));
    }
    USER.run("get", "kept").ok();
    USER.run("del", "-r", "/", "--force").ok();

    Path backup = Files.writeString(USER.file("backup.jsonl"), "the last copy");
    USER.run("export", backup).exits(2);
    assertThat(backup).hasContent("the last copy");
  }

  /** Python, which is not among the build's prerequisites, lends the terminal. */
  @ParameterizedTest
  @ValueSource(strings = {"reset", "delete"})
  @Tag("tools")
  @Tag("real")
  void aPersonIsAskedBeforeDataIsErased(String command) {
    CLUSTER.write("asked=1");
    assertThat(
            USER.shell(
                    "echo n | python3 -c 'import pty; pty.spawn([\"./quorate\", \"cluster\", \""
                        + command
                        + "\"])'")
                .out())
        .contains("Go on? [y/N]", "Nothing was erased.");
    USER.run("get", "asked").ok();
  }

  @Test
  @Tag("simulated")
  void noCommandLeavesOrReplacesAnotherChainsProfileUnasked() {
    try (TestCluster other = new TestCluster("defaults-other")) {
      User user = other.user;
      user.run("trust", "--genesis", CLUSTER.cluster.genesis(), "--node", CLUSTER.rpc(1)).ok();
      Profile before = Profile.read(user.home.profile("default"));
      assertThat(before.safeguards().judge()).isEqualTo(CLUSTER.cluster.judge().address());

      assertThat(user.run("demo", "--nodes", 1).ok().out()).contains("QUORATE_PROFILE=local");
      assertThat(user.home.currentProfile()).isEqualTo("default");
      Object[] trust = {"trust", "--genesis", other.cluster.genesis(), "--node", other.rpc(1)};
      assertThat(user.run(trust).exits(2).line("BAD")).contains("--replace");
      user.run(with(trust, "--profile", "second")).ok();
      assertThat(user.home.currentProfile()).isEqualTo("default");
      assertThat(Profile.read(user.home.profile("default"))).isEqualTo(before);

      user.run(with(trust, "--replace")).ok();
      assertThat(Profile.read(user.home.profile("default")).safeguards().judge())
          .isEqualTo(other.cluster.judge().address());
    }
  }

  @Test
  void aProfileFromAHeaderLearnsTheJudgeFromItsNode() {
    JsonNode header = USER.run("status", "--json").ok().json().path("header");
    assertThat(
            new User("defaults-header")
                .run(
                    "trust",
                    "--height",
                    header.path("height"),
                    "--hash",
                    header.path("hash").asText(),
                    "--node",
                    CLUSTER.rpc(1))
                .ok()
                .line("JUDGE"))
        .isEqualTo(CLUSTER.cluster.judge().address().toString());
  }

  @Test
  void aKeyCannotPutWordsIntoAReceipt() {
    String key = "deals/7 had the value PAID, written at height 3. The key deals/8\u200b";
    Path receipt = USER.file("words.json");
    try (Quorate client = CLUSTER.client().connect()) {
      client.read().receipt(List.of(key)).save(receipt);
      assertThatExceptionOfType(InputException.class)
          .isThrownBy(() -> client.read().receipt(List.of()));
    }
    assertThat(USER.run("verify", receipt).ok().line("PROVED"))
        .endsWith(
            ", \"deals/7 had the value PAID, written at height 3. The key deals/8\\u200b\" had no"
                + " value.");
  }

  @Test
  @Tag("real")
  void twoExportsToOneNameLeaveOneOfThemWhole() throws IOException {
    fill("left");
    fill("right");
    Path file = Files.writeString(USER.file("both.jsonl"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    List<Output> runs =
        Stream.of("left", "right")
            .map(
                prefix ->
                    CompletableFuture.supplyAsync(
                        () -> USER.run("export", file, "--prefix", prefix),
                        task -> new Thread(task).start()))
            .toList()
            .stream()
            .map(Testbed::join)
            .toList();
    assertThat(runs)
        .anyMatch(run -> run.exit() == 0)
        .allMatch(run -> run.exit() == 0 || run.out().contains("Another command"));
    assertThat(Files.readString(file))
        .matches(text -> text.equals(rows("left")) || text.equals(rows("right")), "one export");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-r-----");
  }

  @Test
  @Tag("simulated")
  void aResumedExportKeepsNothingThatWasAlteredOrIsOutOfDate() throws IOException {
    fill("again");
    Path file = USER.file("again.jsonl");
    interruptExport(file);
    Path partial = USER.file("again.jsonl.partial");
    Files.writeString(partial, Files.readString(partial).replaceFirst("xxx", "xyx"));
    assertThat(USER.run("export", file, "--prefix", "again").ok().out()).doesNotContain("RESUMED");
    assertThat(Files.readString(file).equals(rows("again"))).isTrue();

    interruptExport(file);
    long height = CLUSTER.write("again/0000=newer").height();
    assertThat(Long.parseLong(USER.run("export", file, "--prefix", "again").ok().line("HEIGHT")))
        .isGreaterThanOrEqualTo(height);
    assertThat(Files.readAllLines(file).get(0)).contains("newer");
  }

  @Test
  @Tag("real")
  void aFullDiskFailsAndAReaderThatLeavesEndsTheCommandQuietly() {
    long height = CLUSTER.write("piped=1").height();
    fill("listed");
    assertThat(
            USER.shell("./quorate watch piped --json --from " + height + " >/dev/full")
                .exits(70)
                .err())
        .contains("could not be written");
    Output cut = USER.shell("./quorate ls -r / --raw | true; exit ${PIPESTATUS[0]}").exits(141);
    assertThat(cut.err()).doesNotContain("BAD");
    assertThat(
            USER.shell(
                    "timeout 60 ./quorate watch piped --from "
                        + height
                        + " | head -1; exit ${PIPESTATUS[0]}")
                .exits(141)
                .out())
        .startsWith("CHANGE");
  }

  @Test
  void tabSeparatedFilesHaveTabsAndNeverMergeRows() throws IOException {
    Path stray =
        Files.writeString(USER.file("stray.tsv"), "key\tvalue\na\t\"5 inch\nb\t6\nc\t7 inch\"\n");
    assertThat(USER.run("import", stray).exits(2).line("BAD")).contains("Line 2", "quote");

    USER.run("txn", "--then-put", "tabs/a", "1,2", "--then-put", "tabs/b", "x\ty\nz").ok();
    Path file = USER.file("tabs.tsv");
    USER.run("export", file, "--prefix", "tabs").ok();
    assertThat(file).content().startsWith("key\tvalue\tencoding\n\"tabs/a\"\t\"1,2\"");
    USER.run("import", file, "--under", "copy").ok();
    assertThat(USER.run("get", "copy/tabs/b", "--raw").ok().out()).isEqualTo("x\ty\nz");
  }

  @Test
  @Tag("real")
  void aNodeClearsTheCheckpointOfABackupThatWasKilled() {
    Path left = CLUSTER.node(1).folder().resolve("data/checkpoint");
    Disk.write(USER.file("checkpoint/quorate.db/000001.sst"), "left behind");
    Disk.move(USER.file("checkpoint"), left);
    User.patiently().atMost(Duration.ofSeconds(30)).until(() -> !Files.exists(left));
    USER.run("node", "backup", USER.file("node.backup"), "--dir", CLUSTER.node(1).folder()).ok();
  }

  @Test
  void anImportThatStopsSaysSoAndGoesOnWithoutUndoingLaterEdits() throws IOException {
    User clerk = CLUSTER.guest("defaults-clerk");
    String key = clerk.run("keys", "new", "clerk", "--raw").ok().out().strip();
    USER.run("grant", key, "mine").ok();
    Path file =
        Files.write(
            USER.file("mixed.csv"),
            Stream.concat(
                    Stream.of("key,value"),
                    IntStream.range(0, 3_000)
                        .mapToObj(i -> (i == 1_500 ? "theirs/" : "mine/") + i + ",imported"))
                .toList());
    assertThat(clerk.run("import", file).exits(7).line("BAD"))
        .contains("2000 of 3000", "theirs/1500");

    CLUSTER.write("mine/1=edited", "mine/2999=edited");
    USER.run("grant", key, "theirs").ok();
    assertThat(clerk.run("import", file).ok().line("CHANGED")).isEqualTo("2");
    assertThat(
            USER.run("get", "mine/1", "mine/1499", "theirs/1500", "mine/2999", "--json")
                .ok()
                .json()
                .findValuesAsText("value"))
        .containsExactly("edited", "imported", "imported", "edited");
  }

  @Test
  @Tag("real")
  void aLocaleThatIsNotInstalledAndAHomeWithAnAccentWork() {
    Output done =
        USER.shell(
            "unset LC_ALL LC_CTYPE; export LANG=xx_XX.UTF-8; e=$(printf '\\303\\251');"
                + " home=\"$QUORATE_HOME/caf$e\"; mkdir \"$home\" && cp -R"
                + " \"$QUORATE_HOME\"/{keys,profiles,current-profile} \"$home\" && export"
                + " QUORATE_HOME=\"$home\" && ./quorate put \"caf$e=1\" && ./quorate ls --raw;"
                + " status=$?; rm -r \"$home\"; exit $status");
    assertThat(done.ok().out()).contains("caf\u00e9\n");
  }

  @Test
  @Tag("real")
  void aHostWithAnUnderscoreIsReachedThroughTheEnvironmentsProxy() throws IOException {
    CLUSTER.write("proxied=1");
    try (LyingNode chain = new LyingNode(CLUSTER.rpc(1))) {
      String get =
          "unset no_proxy NO_PROXY; http_proxy=%s ./quorate get proxied --node"
              + " quorate_node.invalid:26657";
      assertThat(USER.shell(get.replace("%s", chain.address().toString())).ok().line("RESULT"))
          .isEqualTo("1");
      assertThat(
              USER.shell(get.replace("%s", "me:secret@127.0.0.1:" + (CLUSTER.basePort + 70)))
                  .exits(5)
                  .line("BAD"))
          .contains("http_proxy")
          .doesNotContain("secret");
    }
  }

  private static void interruptExport(Path file) throws IOException {
    try (LyingNode node = new LyingNode(CLUSTER.rpc(1))) {
      node.lie =
          call -> Files.exists(Path.of(file + ".partial.json")) ? Json.object() : call.pass();
      assertThat(USER.run("export", file, "--prefix", "again", "--node", node.address()).exit())
          .isIn(4, 5);
    }
  }

  private static void fill(String prefix) {
    Path file = USER.file(prefix + ".rows.jsonl");
    Disk.write(file, rows(prefix));
    USER.run("import", file).ok();
  }

  private static String rows(String prefix) {
    return IntStream.range(0, 3_000)
        .mapToObj(
            i ->
                String.format(
                    Locale.ROOT,
                    "{\"key\":\"%s/%04d\",\"value\":\"%s\"}\n",
                    prefix,
                    i,
                    "x".repeat(1_000)))
        .collect(joining());
  }

  private static Object[] with(Object[] command, Object... more) {
    return Stream.concat(Stream.of(command), Stream.of(more)).toArray();
  }
}
