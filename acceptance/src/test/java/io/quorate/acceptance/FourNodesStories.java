package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Quorate;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.PendingEnvelope;
import io.quorate.proxy.chain.ProvedWrite;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stories of every data command, on the node4 cluster. */
class FourNodesStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("four-nodes");
  private static final User USER = CLUSTER.user;

  @BeforeAll
  static void start() {
    if (Testbed.WORLD.isPresent()) {
      CLUSTER.up("--open");
      return;
    }
    // With these lanes, every story here also shows that the lanes decide nothing.
    USER.shell(
            """
            export QUORATE_CHECKPOINT=5
            source scripts/node4-init.sh &&
              QUORATE_LANES=1 scripts/node4-start.sh 1 && QUORATE_LANES=7 scripts/node4-start.sh 2 &&
              QUORATE_LANES=2 scripts/node4-start.sh
            """)
        .ok();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void theDemosExamplesGiveItsValues(int node) {
    assertThat(USER.run("del", "-r", "a").exit()).isIn(0, 3);
    for (String step :
        List.of(
            "put a/b=10 10",
            "put a/c=get(a/b) 10",
            "put a/d=increment(a/c) 10",
            "put a/d=increment(a/c)###again 11",
            "put a/e=sum(a/c,a/d) 23",
            "put a/f=factorial(a/b) 3628800",
            "put c/asum=hiersum(a) 3628856",
            "get a/e 23",
            "ls a b c d e f",
            "run factorial(a/b) 3628800")) {
      String[] words = step.split(" ", 3);
      Output output = USER.run(words[0], words[1], "--node", CLUSTER.rpc(node)).ok();
      assertThat(output.line(words[0].equals("put") ? "INFO" : "RESULT"))
          .as(step)
          .isEqualTo(words[2]);
      assertThat(output.out()).matches("(?s)HEIGHT: [0-9]+\n.*\nPROOF : [0-9a-f]{64}\nOK\n");
    }
  }

  @Test
  @Tag("real")
  void nodesWithDifferentLanesAgreeOnBlocksThatTheyRunInParallel() {
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      for (int block = 0; block < 12; block++) {
        PendingEnvelope pending =
            writer.send(
                IntStream.range(0, 60)
                    .mapToObj(
                        i ->
                            TestCluster.command(
                                    "lanes/" + i + "=factorial(\"20\")", "lanes/" + i + "/n=" + i)
                                .withFuel(100_000))
                    .toList());
        Testbed.join(pending.outcome(59)).orThrow();
      }
    }
    // A node proves a height only if its own root is the one that was signed.
    assertThat(IntStream.rangeClosed(1, 4))
        .allSatisfy(
            node ->
                assertThat(
                        USER.run("get", "lanes/59/n", "--raw", "--node", CLUSTER.rpc(node))
                            .ok()
                            .out())
                    .isEqualTo("59"));

    JsonNode nodes = USER.run("partitions", "--json").ok().json().path("nodes");
    assertThat(nodes).extracting(node -> node.path("lanes").asInt()).containsExactly(1, 7, 2, 2);
    assertThat(nodes)
        .extracting(node -> node.at("/total/parallel").asInt() > 0)
        .containsExactly(false, true, true, true);
    assertThat(nodes.at("/1/keys").asInt()).isGreaterThanOrEqualTo(120);
    assertThat(USER.run("partitions", "--node", CLUSTER.rpc(2)).ok().line("TOTAL"))
        .matches("loads( [0-9]+){7}; .* cross-border, .* re-predicted");
  }

  @ParameterizedTest
  @ValueSource(strings = {"write", "signed", "text", "read"})
  @Tag("real")
  void benchCountsWhatWasVerified(String work) {
    JsonNode figures =
        USER.run(
                "bench",
                "--work",
                work,
                "--fill",
                "--keys",
                5,
                "--prefix",
                "bench/" + work,
                "--callers",
                20,
                "--warm-up",
                0,
                "--duration",
                "1s",
                "--timeout",
                "1m",
                "--json")
            .ok()
            .json();
    assertThat(figures.at("/latencyMillis/p50").asDouble())
        .isPositive()
        .isLessThanOrEqualTo(figures.at("/latencyMillis/max").asDouble());
    assertThat(figures.path("failed").asInt(-1)).isZero();
    if (!work.equals("read")) {
      assertThat(figures.at("/transactions/count").asInt(-1))
          .isBetween(
              work.equals("write") ? 0 : figures.at("/commands/count").asInt(),
              figures.at("/commands/count").asInt());
    }
    assertThat(USER.run("get", "bench/" + work + "/4", "--raw").ok().out()).hasSize(32);
  }

  @Test
  void theLongestKeysCanBeReadAllAtOnce() {
    String deep = "deep/" + ("k".repeat(250) + "/").repeat(4);
    CLUSTER.write(deep + "255=last");
    try (Quorate client = CLUSTER.client().connect()) {
      assertThat(client.read().getAll(IntStream.range(0, 256).mapToObj(i -> deep + i).toList()))
          .hasSize(256)
          .endsWith(Optional.of(Bytes.utf8("last")))
          .filteredOn(Optional::isPresent)
          .hasSize(1);
    }
  }

  @Test
  void readsThatShareAProofEachGetTheirOwnValue() {
    CLUSTER.write(
        IntStream.range(0, 300).mapToObj(i -> "shared/" + i + "=" + i).toArray(String[]::new));
    try (ChainClient chain = USER.chain(TestCluster.PATIENT)) {
      List<CompletableFuture<Optional<Bytes>>> reads =
          IntStream.range(0, 1_000)
              .mapToObj(i -> chain.get(KeyPath.parse("shared/" + i % 400)))
              .toList();
      assertThat(reads)
          .map(read -> Testbed.join(read).map(Bytes::text).orElse("none"))
          .isEqualTo(
              IntStream.range(0, 1_000)
                  .mapToObj(i -> i % 400 < 300 ? "" + i % 400 : "none")
                  .toList());
    }
  }

  @Test
  void bigNumbersAreExact() {
    assertThat(USER.run("run", "factorial(\"25\")", "--raw").ok().out())
        .isEqualTo("15511210043330985984000000");
  }

  @Test
  void aLongIntegerDoesNotMakeOtherWritesRunTwice() {
    long before = CLUSTER.write("huge=factorial(\"1494\")").height();
    ProvedWrite small = CLUSTER.write("small=1");
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      assertThat(chain.readAt(small.height() - 1).head().getHeight()).isEqualTo(before);
      PendingEnvelope mixed =
          writer.send(
              Stream.of("huge=", "get(nothing)")
                  .map(text -> TestCluster.command(text).withFuel(1_000_000))
                  .toList());
      Testbed.join(mixed.outcome(0)).orThrow();
    }
    assertThat(USER.run("chain", "--last", 1).ok().line("  TX"))
        .startsWith("ran, and a command failed (ABSENT)");
  }

  @Test
  void theSameIncrementTwiceAddsTwoAndOldHeightsStayReadable() {
    long height = CLUSTER.write("twice=5").height();
    USER.run("run", "increment(twice)").ok();
    USER.run("run", "increment(twice)").ok();
    assertThat(USER.run("get", "twice").ok().line("RESULT")).isEqualTo("7");
    assertThat(USER.run("get", "twice", "--height", height).ok().line("RESULT")).isEqualTo("5");
    USER.run("get", "twice", "--height", height - 1).exits(3);
    assertThat(USER.run("get", "twice", "--height", 1_000_000).exits(2).line("BAD"))
        .contains("not yet 1000000");
  }

  @Test
  void aGetStraightAfterAPutSeesItOnAnyNode() {
    for (int round = 0; round < 12; round++) {
      CLUSTER.write("fresh=" + round);
      try (ChainClient chain =
          USER.chain(TestCluster.PATIENT.withNodes(List.of(CLUSTER.rpc(1 + round % 4))))) {
        assertThat(chain.read().get(KeyPath.parse("fresh")))
            .hasValue(Bytes.utf8(Integer.toString(round)));
      }
    }
  }

  @Test
  void aRejectedWriteIsProvedRejectedOnAnIdleChain() {
    Output rejected = USER.run("put", "x=sum(nothing,\"1\")").exits(1);
    assertThat(rejected.line("PROOF")).hasSize(64);
    assertThat(rejected.line("BAD")).isEqualTo("nothing has no value.");
    assertThat(USER.run("result", rejected.line("ID")).exits(1).line("STATUS"))
        .isEqualTo("rejected");
    assertThat(USER.run("run", "factorial(5)").exits(1).line("BAD")).endsWith("quotes: \"5\".");
    assertThat(USER.run("get", "--json").exits(2).json().path("error").asText()).contains("KEY");
    assertThat(USER.run("put", "x=f(y)").exits(1).line("BAD"))
        .contains("no operation or function named f", "KEY=get(\"TEXT\")");
    assertThat(USER.run("run", "factorial(\"1000\")", "--fuel", 2_000).exits(1).line("BAD"))
        .contains("2,000 fuel");
  }

  @Test
  void fiftyConcurrentRunsEachGetTheirOwnResult() {
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter shared = chain.writer(CLUSTER.admin())) {
      // Half share one writer and its envelopes. The others are separate clients with the same key.
      List<CompletableFuture<ProvedWrite>> runs =
          IntStream.range(0, 50)
              .mapToObj(
                  i ->
                      Testbed.async(
                          () -> {
                            String call = "sum(\"1000\",\"" + i + "\")";
                            return i % 2 == 0
                                ? shared.write(TestCluster.command(call))
                                : CLUSTER.write(call);
                          }))
              .toList();
      for (int i = 0; i < 50; i++) {
        assertThat(Testbed.join(runs.get(i)).outcome().value().text())
            .isEqualTo(Integer.toString(1_000 + i));
      }
    }
  }

  @Test
  void txIsTentativeAndResultSettlesIt() {
    JsonNode sent = USER.run("tx", "told=sum(\"1\",\"2\")", "--json").ok().json();
    assertThat(sent.path("verified").asBoolean(true)).isFalse();
    assertThat(sent.path("note").asText()).contains("tentative");
    Output settled = USER.run("result", sent.path("id").asText()).ok();
    assertThat(settled.line("RESULT")).isEqualTo("3");
    assertThat(settled.line("SIGNER")).isEqualTo(CLUSTER.admin().publicKey().toString());
    assertThat(USER.run("result", "1-" + "0".repeat(64)).exits(3).line("STATUS"))
        .isEqualTo("never");
    assertThat(USER.run("result", "99999999999-" + "0".repeat(64)).exits(6).line("STATUS"))
        .isEqualTo("not yet");
  }

  @Test
  void txverifyFindsTheBlockThatChainShows() {
    Output verified = USER.run("txverify", "shown=factorial(\"4\")").ok();
    assertThat(verified.line("RESULT")).isEqualTo("24");
    Output chain = USER.run("chain", "--last", 1).ok();
    assertThat(chain.line("BLOCK")).startsWith(verified.line("HEIGHT") + " ");
    assertThat(chain.out()).contains(verified.line("ID"), "COMMAND: shown=factorial(\"4\")");
  }

  @Test
  @Tag("real")
  void valuesComeBackByteForByte() throws IOException {
    byte[] largest = new byte[Limits.VALUE_BYTES];
    new Random(1).nextBytes(largest);
    USER.run("put", "file", "--file", Files.write(USER.file("value.bin"), largest)).ok();
    USER.shell("./quorate get file --raw | cmp - \"$QUORATE_HOME/value.bin\"").ok();
    assertThat(
            USER.run(
                    "put",
                    "file",
                    "--file",
                    Files.write(USER.file("value.bin"), new byte[Limits.VALUE_BYTES + 1]))
                .exits(2)
                .line("BAD"))
        .contains("524,288");

    USER.run("put", "text", "sum(a,b)###\nOK").ok();
    assertThat(USER.run("get", "text").ok().line("RESULT")).isEqualTo("\"sum(a,b)###\\nOK\"");
    assertThat(
            USER.shell("export LC_ALL=C; ./quorate put $'\\xc3\\xa9=' >&2 && ./quorate ls --raw")
                .ok()
                .out()
                .lines())
        .contains("é");
  }

  @Test
  void aLongListingComesWholeAndDelRemovesIt() {
    List<String> names = IntStream.range(0, 2_500).mapToObj(i -> "n" + (10_000 + i)).toList();
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      names.stream()
          .map(name -> writer.submit(TestCluster.command("long/" + name + "=1")))
          .toList()
          .forEach(write -> Testbed.join(write).orThrow());
    }
    assertThat(USER.run("ls", "long", "--raw").ok().out().lines()).isEqualTo(names);
    assertThat(USER.run("del", "long").exits(3).line("BAD")).contains("add -r");
    assertThat(USER.run("del", "-r", "long").ok().line("INFO")).isEqualTo("2500");
    USER.run("ls", "long").exits(3);
  }

  @Test
  void trustCanStartFromTheHeaderThatStatusShows() {
    CLUSTER.write("known=1");
    JsonNode status = USER.run("status", "--json").ok().json();
    assertThat(status.path("nodes").findValues("height")).hasSize(4);
    String height = status.at("/header/height").asText();
    User guest = new User("four-nodes-guest");
    guest
        .run("trust", "--height", height, "--hash", "0".repeat(64), "--node", CLUSTER.rpc(2))
        .exits(4);
    assertThat(guest.run("get", "known").exits(2).line("BAD")).contains("There is no profile");
    guest
        .run(
            "trust",
            "--height",
            height,
            "--hash",
            status.at("/header/hash").asText(),
            "--node",
            CLUSTER.rpc(2))
        .ok();
    assertThat(guest.run("run", "increment(known)").ok().line("RESULT")).isEqualTo("1");
    assertThat(guest.run("profiles").ok().line("PROFILE"))
        .startsWith("default quorate-")
        .endsWith("(current)");
  }
}
