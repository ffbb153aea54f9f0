package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.KeyRange;
import io.quorate.client.KeyValue;
import io.quorate.client.Quorate;
import io.quorate.client.Receipt;
import io.quorate.client.Txn;
import io.quorate.client.VerificationFailedException;
import io.quorate.client.View;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Rule;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.rpc.EngineRpc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every combination of a listing's options, against a sorted map, through an honest node and
 * through lying ones.
 */
class RangesTest {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("ranges");

  /** Some are the start of others, and one sorts otherwise in UTF-16. */
  private static final List<String> NAMES =
      List.of("0", "10", "9", "a", "a b", "a.", "ab", "b", "é", "\uff5a", "\ud83d\ude00");

  private static final Comparator<String> BY_BYTES = Comparator.comparing(Bytes::utf8);

  private enum Form {
    NAMES,
    VALUES,
    COUNT
  }

  private record Options(
      String key,
      boolean recursive,
      String from,
      String to,
      int limit,
      boolean reverse,
      Form form) {
    KeyRange range() {
      KeyRange range = recursive ? KeyRange.descendantsOf(key) : KeyRange.childrenOf(key);
      range = from == null ? range : range.from(from);
      range = to == null ? range : range.to(to);
      range = limit == 0 ? range : range.limit(limit);
      range = reverse ? range.reverse() : range;
      return form == Form.VALUES ? range.withValues() : range;
    }

    Object ask(View view) {
      return form == Form.COUNT ? view.count(range()) : view.list(range());
    }

    List<KeyValue> rows(Map<String, String> tree) {
      List<String> children =
          children(tree, key).stream()
              .filter(child -> from == null || BY_BYTES.compare(name(child), from) >= 0)
              .filter(child -> to == null || BY_BYTES.compare(name(child), to) < 0)
              .toList();
      List<String> keys = new ArrayList<>(recursive ? withDescendants(tree, children) : children);
      if (reverse) {
        Collections.reverse(keys);
      }
      return keys.stream()
          .limit(limit == 0 ? Long.MAX_VALUE : limit)
          .map(
              found ->
                  new KeyValue(
                      found,
                      Optional.ofNullable(form == Form.VALUES ? tree.get(found) : null)
                          .map(Bytes::utf8)))
          .toList();
    }

    Object expected(Map<String, String> tree) {
      return form == Form.COUNT ? (Object) (long) rows(tree).size() : rows(tree);
    }
  }

  /** Each changes a true page that has at least one leaf. */
  private enum Lie {
    DROPS,
    HIDES,
    ADDS,
    REORDERS,
    CUTS_SHORT,
    TURNS_ROUND;

    QueryWire.Proof tell(
        PageQuery query, QueryWire.Proof truth, Function<PageQuery, QueryWire.Proof> honest) {
      Trie shown = ShownTrie.read(truth);
      List<Leaf> leaves = ProvedPage.verify(shown.hash(), query, truth).leaves();
      Leaf last = leaves.get(leaves.size() - 1);
      QueryWire.Proof told =
          switch (this) {
            case DROPS ->
                LyingNode.showing(shown.with(List.of(), List.of(last.key())), leaf -> false);
            case HIDES -> LyingNode.showing(shown, leaf -> leaf.key().equals(leaves.get(0).key()));
            case ADDS ->
                LyingNode.showing(
                    shown.with(List.of(new Leaf(last.key().append(1), last.record())), List.of()),
                    leaf -> false);
            case REORDERS -> LyingNode.showing(new Trie(mirrored(shown.root())), leaf -> false);
            case CUTS_SHORT -> LyingNode.showing(shown, leaf -> leaf.key().equals(last.key()));
            case TURNS_ROUND ->
                honest.apply(
                    new PageQuery(
                        query.ranges(), query.content(), !query.reverse(), query.limit()));
          };
      // A page without a cursor claims to be the end.
      return this == CUTS_SHORT || this == TURNS_ROUND
          ? told
          : told.toBuilder().setCursor(truth.getCursor()).build();
    }

    private static Node mirrored(Node node) {
      return node instanceof Inner fork
          ? Inner.of(fork.crit(), mirrored(fork.right()), mirrored(fork.left()))
          : node;
    }
  }

  @BeforeAll
  static void start() {
    CLUSTER.up("--nodes", 1, "--open");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void everyCombinationGivesTheSortedMapsAnswerAndNoLiePasses(int seed) throws IOException {
    Random random = new Random(seed);
    String top = "tree" + seed;
    try (LyingNode liar = new LyingNode(CLUSTER.rpc(1));
        Quorate client = CLUSTER.client().nodes(liar.address().toString()).connect()) {
      Map<String, String> tree = fill(client, top + "/", random);
      View view = client.read();
      for (Options options : combinations(top, random)) {
        liar.lie = LyingNode.Call::pass;
        assertThat(options.ask(view)).as("%s", options).isEqualTo(options.expected(tree));
        for (Lie lie : options.rows(tree).isEmpty() ? List.<Lie>of() : List.of(Lie.values())) {
          liar.lie =
              call ->
                  LyingNode.proving(
                          truth ->
                              lie.tell(
                                  PageQuery.decode(call.query().orElseThrow()),
                                  truth,
                                  other ->
                                      call.honest()
                                          .prove(other.encode().setHeight(view.height()).build())))
                      .apply(call);
          try {
            assertThat(options.ask(view))
                .as("%s %s", lie, options)
                .isEqualTo(options.expected(tree));
            // A page from the other end is no lie if it holds the whole range.
            assertThat(lie).as("%s", options).isEqualTo(Lie.TURNS_ROUND);
          } catch (VerificationFailedException caught) {
            assertThat(caught.rule()).isIn(Rule.PROOF_ROOT, Rule.PROOF_COMPLETE, Rule.WELL_FORMED);
          }
        }
      }
    }
  }

  @Test
  void onShardsEveryCombinationGivesTheSameAndItsReceiptShowsNoOtherValue() {
    try (TestCluster sharded = new TestCluster("ranges-shards").up("--shards", 3);
        Quorate client = sharded.client().connect()) {
      Random random = new Random(4);
      Map<String, String> tree = fill(client, "", random);
      for (Options options : combinations("/", random)) {
        assertThat(options.ask(client.read())).as("%s", options).isEqualTo(options.expected(tree));
        if (options.form() != Form.COUNT) {
          Receipt receipt = client.read().receipt(options.range());
          JsonNode json = Json.parse(receipt.toString().getBytes(UTF_8));
          String evidence = Json.base64(json, "evidence").text();
          assertThat(receipt.verify(sharded.cluster.genesis())).isNotEmpty();
          assertThat(
                  json.findValues("names").stream()
                      .flatMap(JsonNode::valueStream)
                      .map(JsonNode::asText))
              .as("%s", options)
              .containsExactlyInAnyOrderElementsOf(
                  options.rows(tree).stream().map(KeyValue::key).toList());
          assertThat(tree.values().stream().filter(evidence::contains))
              .as("%s", options)
              .containsExactlyInAnyOrderElementsOf(
                  options.rows(tree).stream()
                      .flatMap(row -> row.value().stream())
                      .map(Bytes::text)
                      .toList());
        }
      }
    }
  }

  @Test
  void theCostFollowsTheAnswer() throws IOException {
    try (LyingNode counter = new LyingNode(CLUSTER.rpc(1));
        Quorate client = CLUSTER.client().nodes(counter.address().toString()).connect()) {
      for (int batch = 0; batch < 5; batch++) {
        CLUSTER.write(
            IntStream.range(1_000 * batch, 1_000 * batch + 1_000)
                .mapToObj(i -> "many/" + (10_000 + i) + "=" + i)
                .toArray(String[]::new));
      }
      View before = client.read();
      client.write(
          Txn.create()
              .put("many/10007", "other")
              .delete("many/12000")
              .put("many/2", "new")
              .put("many/13000", "3000"));
      View after = client.read();
      List<Integer> replies = new ArrayList<>();
      counter.lie =
          call -> {
            JsonNode reply = call.pass();
            replies.add(Json.base64(reply.path("response"), "value").size());
            return reply;
          };

      assertThat(before.list(KeyRange.childrenOf("many").reverse().limit(20)))
          .hasSize(20)
          .first()
          .extracting(KeyValue::name)
          .isEqualTo("14999");
      assertThat(before.count(KeyRange.childrenOf("many"))).isEqualTo(5_000);
      assertThat(differences(before, after, "many"))
          .containsExactly("many/10007 7 other", "many/12000 2000 -", "many/2 - new");
      assertThat(replies).hasSize(4).allMatch(bytes -> bytes < 6_000);

      counter.lie = LyingNode.Call::pass;
      assertThat(before.list(KeyRange.childrenOf("many").reverse().limit(2_500)))
          .last()
          .extracting(KeyValue::name)
          .isEqualTo("12500");
      assertThat(differences(client.readAt(0), after, "many")).hasSize(5_000);
    }
  }

  @Test
  void aNodeThatHidesADifferenceIsCaught() throws IOException {
    long first = CLUSTER.write("d/a=1", "d/b=1", "d/c=1").height();
    long second = CLUSTER.write("d/a=2").height();
    long third = CLUSTER.write("d/c=3").height();
    try (LyingNode liar = new LyingNode(CLUSTER.rpc(1));
        Quorate client = CLUSTER.client().nodes(liar.address().toString()).connect()) {
      View before = client.readAt(first);
      View after = client.readAt(third);
      assertThat(differences(before, after, "d")).containsExactly("d/a 1 2", "d/c 1 3");
      Range range = KeyPath.parse("d").descendants();
      Range withoutTheFirst = new Range(KeyPath.parse("d/b").key(), range.to());
      Map.<Rule, Function<EngineRpc, QueryWire.DiffProof>>of(
              Rule.PROOF_ROOT, node -> node.diff(first, second, range),
              Rule.PROOF_COMPLETE, node -> node.diff(first, third, withoutTheFirst))
          .forEach(
              (rule, other) -> {
                liar.lie =
                    call ->
                        LyingNode.answering(
                                QueryProtocol.DIFF_PATH,
                                truth -> Bytes.of(other.apply(call.honest())))
                            .apply(call);
                assertThatExceptionOfType(VerificationFailedException.class)
                    .isThrownBy(() -> differences(before, after, "d"))
                    .extracting(VerificationFailedException::rule)
                    .isEqualTo(rule);
              });
    }
  }

  static List<String> differences(View before, View after, String prefix) {
    List<String> found = new ArrayList<>();
    before.diff(
        prefix,
        after,
        one ->
            found.add(
                one.key()
                    + " "
                    + one.before().map(Bytes::text).orElse("-")
                    + " "
                    + one.after().map(Bytes::text).orElse("-")));
    return found;
  }

  /** Values are short or long, and none is a part of another. */
  private static Map<String, String> fill(Quorate client, String prefix, Random random) {
    Map<String, String> tree = new TreeMap<>();
    for (int i = 0; i < 30; i++) {
      String path =
          Stream.generate(() -> NAMES.get(random.nextInt(NAMES.size())))
              .limit(1 + random.nextInt(3))
              .collect(joining("/"));
      tree.put(
          prefix + path,
          "<value "
              + i
              + (random.nextBoolean() ? "" : " that is too long to lie in its leaf")
              + ">");
    }
    tree.forEach(client::put);
    return tree;
  }

  /**
   * Each bound is left out, a name, or a text between names. Each limit is left out, short, or past
   * the end.
   */
  private static List<Options> combinations(String key, Random random) {
    List<Options> all = new ArrayList<>();
    for (String from : Arrays.asList(null, NAMES.get(random.nextInt(5)), "1")) {
      for (String to : Arrays.asList(null, NAMES.get(4 + random.nextInt(7)), "aa")) {
        for (int limit : List.of(0, 1 + random.nextInt(3), 100)) {
          for (int flags = 0; flags < 4; flags++) {
            for (Form form : Form.values()) {
              all.add(new Options(key, flags % 2 == 1, from, to, limit, flags >= 2, form));
            }
          }
        }
      }
    }
    return all;
  }

  private static List<String> children(Map<String, String> tree, String key) {
    String prefix = key.equals("/") ? "" : key + "/";
    return tree.keySet().stream()
        .filter(path -> path.startsWith(prefix))
        .map(path -> path.substring(prefix.length()).split("/", -1)[0])
        .distinct()
        .sorted(BY_BYTES)
        .map(name -> prefix + name)
        .toList();
  }

  private static List<String> withDescendants(Map<String, String> tree, List<String> children) {
    return Stream.concat(
            children.stream(),
            children.stream()
                .flatMap(child -> withDescendants(tree, children(tree, child)).stream()))
        .toList();
  }

  private static String name(String key) {
    return key.substring(key.lastIndexOf('/') + 1);
  }
}
