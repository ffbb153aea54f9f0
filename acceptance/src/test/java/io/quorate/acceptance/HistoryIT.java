package io.quorate.acceptance;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.client.History;
import io.quorate.client.Quorate;
import io.quorate.client.Txn;
import io.quorate.client.VerificationFailedException;
import io.quorate.client.View;
import io.quorate.client.Watch;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Rule;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.ShownTrie;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class HistoryIT {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("history");
  private static final User USER = CLUSTER.user;

  @AutoClose private final Quorate quorate = CLUSTER.client().connect();

  @BeforeAll
  static void start() {
    CLUSTER.up("--nodes", 1, "--open");
  }

  @Test
  void historyAndWatchShowEveryChangeAcrossDeletions() {
    long first =
        quorate
            .write(Txn.create().put("h/a/k", "1").put("h/a/k", "two\nlines").put("h/other", "x"))
            .height();
    quorate.write(Txn.create().deleteTree("h"));
    quorate.put("h/a/k", "3");
    quorate.put("h/a/k/child", "4");
    quorate.write(Txn.create().delete("h/a/k"));

    String signer = CLUSTER.admin().publicKey().toString();
    assertThat(changes(USER.run("history", "h/a/k").ok(), signer))
        .containsExactly(
            "del h/a/k", "put h/a/k 3", "del h/a/k", "put h/a/k \"two\\nlines\"", "put h/a/k 1");
    assertThat(changes(USER.run("watch", "h/a", "--from", first, "--count", 6).ok(), signer))
        .containsExactly(
            "put h/a/k 1",
            "put h/a/k \"two\\nlines\"",
            "del h/a/k",
            "put h/a/k 3",
            "put h/a/k/child 4",
            "del h/a/k");
    assertThat(
            USER.run("history", "h/a/k", "--height", first, "--last", 1, "--json")
                .ok()
                .json()
                .path("changes")
                .findValuesAsText("value"))
        .containsExactly("two\nlines");
    USER.run("history", "h/never").exits(3);
  }

  @Test
  void aRandomLifeIsRetoldExactly() {
    List<String> keys = List.of("r", "r/a", "r/a/x", "r/a/y", "r/b", "r/b/x/deep");
    Random random = new Random(5);
    Map<String, String> state = new TreeMap<>();
    Map<String, List<String>> expected =
        keys.stream().collect(toMap(key -> key, key -> new ArrayList<>()));
    for (int turn = 0; turn < 40; turn++) {
      String key = keys.get(random.nextInt(keys.size()));
      int kind = random.nextInt(4);
      quorate.write(
          kind < 2
              ? Txn.create().put(key, "v" + turn)
              : kind == 2 ? Txn.create().delete(key) : Txn.create().deleteTree(key));
      if (kind < 2) {
        state.put(key, "v" + turn);
        expected.get(key).add(0, "v" + turn);
      } else {
        keys.stream()
            .filter(other -> other.equals(key) || (kind == 3 && other.startsWith(key + "/")))
            .filter(other -> state.remove(other) != null)
            .forEach(other -> expected.get(other).add(0, "deleted"));
      }
    }
    View view = quorate.read();
    expected.forEach(
        (key, values) ->
            assertThat(view.history(key, 100).changes())
                .as(key)
                .extracting(change -> change.value().map(Bytes::text).orElse("deleted"))
                .isEqualTo(values));
  }

  @Test
  void aNodeThatHidesAChangeIsCaught() throws IOException {
    long first =
        quorate
            .write(Txn.create().put("hidden", "1").put("hidden", "2").put("hidden", "3"))
            .height();
    try (LyingNode liar = new LyingNode(CLUSTER.rpc(1));
        Quorate deceived = CLUSTER.client().nodes(liar.address().toString()).connect();
        Watch watch = deceived.watch("hidden", first)) {
      Bytes second = new ByteWriter().raw(KeyPath.parse("hidden").key()).u32(1).toBytes();
      liar.lie =
          LyingNode.proving(
              proof -> LyingNode.showing(ShownTrie.read(proof), leaf -> leaf.key().equals(second)),
              true);
      for (String command : List.of("history hidden", "watch hidden --from " + first)) {
        assertThat(
                USER.shell("./quorate " + command + " --json --node " + liar.address())
                    .exits(4)
                    .json()
                    .path("rule")
                    .asText())
            .isEqualTo("PROOF_COMPLETE");
      }
      liar.lie =
          LyingNode.proving(
              proof ->
                  LyingNode.showing(
                      ShownTrie.read(proof).with(List.of(), List.of(second)), leaf -> false),
              true);
      assertThatExceptionOfType(VerificationFailedException.class)
          .isThrownBy(() -> watch.poll(User.PATIENCE))
          .extracting(VerificationFailedException::rule)
          .isEqualTo(Rule.PROOF_ROOT);

      // To hide a whole block, it must hide the leaf that says when the key last changed.
      liar.lie =
          LyingNode.proving(
              proof ->
                  LyingNode.showing(
                      ShownTrie.read(proof),
                      leaf -> leaf.key().equals(KeyPath.parse("hidden").key())),
              false);
      assertThatExceptionOfType(VerificationFailedException.class)
          .isThrownBy(() -> deceived.read().history("hidden", 10));
      assertThatExceptionOfType(VerificationFailedException.class)
          .isThrownBy(() -> deceived.watch("hidden", first).poll(User.PATIENCE));

      liar.lie = LyingNode.Call::pass;
      assertThat(
              Stream.generate(
                      () -> watch.poll(User.PATIENCE).orElseThrow().value().orElseThrow().text())
                  .limit(3))
          .containsExactly("1", "2", "3");
    }
  }

  @Test
  void aQuietKeysHistoryCostsTheSameAfterOtherWrites() throws IOException {
    assertQuietAfter(20);
  }

  @Test
  @Tag("long")
  void aQuietKeysHistoryCostsTheSameAfterFiveThousandBlocks() throws IOException {
    assertQuietAfter(5_000);
  }

  /**
   * Counts the client's requests. The noise lies beside the key and beneath it, and before its
   * birth too.
   */
  private void assertQuietAfter(int blocks) throws IOException {
    String key = "quiet" + blocks;
    IntStream.range(0, 20).forEach(i -> quorate.put("noise/" + i, "1"));
    quorate.put(key, "1");
    quorate.put(key, "2");
    IntStream.range(0, blocks)
        .forEach(i -> quorate.put((i % 2 == 0 ? "noise/" : key + "/") + i, "1"));
    try (LyingNode counter = new LyingNode(CLUSTER.rpc(1));
        Quorate counted = CLUSTER.client().nodes(counter.address().toString()).connect()) {
      AtomicInteger requests = new AtomicInteger();
      counter.lie =
          call -> {
            requests.incrementAndGet();
            return call.pass();
          };
      History history = counted.read().history(key, 100);
      System.out.println(
          "After " + blocks + " blocks, a history of two changes took " + requests + " requests.");
      assertThat(history.changes()).hasSize(2);
      assertThat(history.earlierHeight()).isZero();
      assertThat(requests.get()).isLessThan(16);
    }
  }

  private static List<String> changes(Output output, String signer) {
    return output
        .out()
        .lines()
        .filter(line -> line.startsWith("CHANGE"))
        .map(line -> line.replaceFirst("CHANGE: [0-9]+ \\S+ " + signer + " ", ""))
        .toList();
  }
}
