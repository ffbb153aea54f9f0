package io.quorate.protocol.trie;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TriePropertiesTest {
  private static final String SEED = "20261225";

  /** Few names, some a prefix of others, so that paths collide and nest. */
  @Provide
  Arbitrary<Bytes> keys() {
    return Arbitraries.of("a", "b", "ab", "a b", "c", "é", "0", "~")
        .list()
        .ofMinSize(1)
        .ofMaxSize(3)
        .map(names -> KeyPath.parse(String.join("/", names)).key());
  }

  @Provide
  Arbitrary<NavigableMap<Bytes, Bytes>> contents() {
    return Arbitraries.maps(
            keys(), Arbitraries.integers().between(0, 9).map(n -> Bytes.utf8("v" + n)))
        .ofMaxSize(60)
        .map(
            map -> {
              NavigableMap<Bytes, Bytes> all = new TreeMap<>(map);
              all.put(KeyPath.ROOT.key(), Bytes.utf8("root"));
              return all;
            });
  }

  /** Bounds are keys, parts of keys and keys with a byte more. */
  @Provide
  Arbitrary<Ranges> ranges() {
    Arbitrary<Bytes> bounds =
        Combinators.combine(
                keys(), Arbitraries.integers().between(0, 14), Arbitraries.of(0, 1, 2, 0x61, 0xff))
            .as((key, cut, more) -> cut <= key.size() ? key.slice(0, cut) : key.append(more));
    return bounds
        .set()
        .ofMinSize(2)
        .ofMaxSize(7)
        .map(
            set -> {
              List<Bytes> sorted = set.stream().sorted().toList();
              return new Ranges(
                  IntStream.range(0, sorted.size() / 2)
                      .mapToObj(i -> new Range(sorted.get(2 * i), sorted.get(2 * i + 1)))
                      .toList());
            });
  }

  @Property(seed = SEED)
  void anyOrderOfWritesAndDeletesGivesTheNaiveRoot(
      @ForAll("contents") NavigableMap<Bytes, Bytes> wanted,
      @ForAll("contents") NavigableMap<Bytes, Bytes> earlier,
      @ForAll long seed) {
    Random random = new Random(seed);
    List<Bytes> todo =
        new ArrayList<>(
            Stream.concat(wanted.keySet().stream(), earlier.keySet().stream()).distinct().toList());
    Collections.shuffle(todo, random);
    Trie before = trie(earlier);
    Trie trie = before;
    while (!todo.isEmpty()) {
      List<Bytes> batch = todo.subList(0, 1 + random.nextInt(todo.size()));
      trie =
          trie.with(
              batch.stream()
                  .filter(wanted::containsKey)
                  .map(key -> new Leaf(key, wanted.get(key)))
                  .toList(),
              batch.stream().filter(key -> !wanted.containsKey(key)).toList());
      batch.clear();
    }
    assertThat(trie.hash()).isEqualTo(NaiveTrie.root(wanted));
    assertThat(before.hash()).isEqualTo(NaiveTrie.root(earlier));
    assertThat(before.scan(new Range(Bytes.EMPTY, Bytes.fromHex("ff"))))
        .extracting(Leaf::record)
        .containsExactlyElementsOf(earlier.values());
  }

  @Property(seed = SEED, tries = 20)
  void aLargeChangeOnAllCoresGivesTheNaiveRoot(@ForAll long seed) {
    Random random = new Random(seed);
    NavigableMap<Bytes, Bytes> content =
        new TreeMap<>(Map.of(KeyPath.ROOT.key(), Bytes.utf8("root")));
    Trie trie = trie(content);
    for (int round = 0; round < 4; round++) {
      int folders = 1 + random.nextInt(20);
      Supplier<Bytes> key =
          () -> KeyPath.parse(random.nextInt(folders) + "/" + random.nextInt(2_000)).key();
      Bytes value = Bytes.utf8("v" + round);
      Set<Bytes> puts = Stream.generate(key).limit(4L * Trie.WORTH_SHARING).collect(toSet());
      List<Bytes> deletes =
          Stream.concat(
                  Stream.generate(key).limit(50),
                  content.tailMap(key.get()).keySet().stream().limit(random.nextInt(1_000)))
              .filter(gone -> !puts.contains(gone))
              .distinct()
              .toList();
      trie = trie.with(puts.stream().map(put -> new Leaf(put, value)).toList(), deletes);
      puts.forEach(put -> content.put(put, value));
      deletes.forEach(content::remove);
      assertThat(trie.hash()).isEqualTo(NaiveTrie.root(content));
    }
  }

  @Property(seed = SEED)
  void provedPagesAddUpToTheSortedMapsRanges(
      @ForAll("contents") NavigableMap<Bytes, Bytes> content,
      @ForAll("ranges") Ranges ranges,
      @ForAll long seed) {
    Trie trie = trie(content);
    List<Map.Entry<Bytes, Bytes>> found = new ArrayList<>();
    for (Ranges rest = ranges; !rest.isEmpty(); ) {
      ProvedPage page =
          ProvedPage.verify(
              trie.hash(), rest, Recorder.prove(trie, rest, false, 1 + Math.floorMod(seed, 8)));
      found.addAll(entries(page));
      rest = page.rest();
    }
    assertThat(found).isEqualTo(within(content, ranges));
  }

  @Property(seed = SEED, tries = 3_000)
  void limitedPagesInEitherDirectionAddUpAndTheirReceiptsShowNoOtherRecord(
      @ForAll("contents") NavigableMap<Bytes, Bytes> content,
      @ForAll("ranges") Ranges ranges,
      @ForAll boolean reverse,
      @ForAll @IntRange(min = 1, max = 8) int limit,
      @ForAll @IntRange(min = 1, max = 10) int given) {
    content.replaceAll((key, value) -> Bytes.utf8("<" + key.hex() + ">"));
    Trie trie = trie(content);
    List<Map.Entry<Bytes, Bytes>> found = new ArrayList<>();
    for (Ranges rest = ranges; !rest.isEmpty(); ) {
      PageQuery query = new PageQuery(rest, PageQuery.Content.RECORDS, reverse, limit);
      // A node may give more or fewer leaves than were asked for.
      QueryWire.Proof redacted =
          ProvedPage.verify(
                  trie.hash(),
                  query,
                  Recorder.prove(
                      trie, new PageQuery(rest, PageQuery.Content.RECORDS, reverse, given)))
              .redacted();
      ProvedPage page = ProvedPage.verifyRedacted(trie.hash(), query, redacted);

      assertThat(page.leaves()).hasSizeLessThanOrEqualTo(limit);
      assertThat(page.redacted()).isEqualTo(redacted);
      assertThat(
              content.values().stream()
                  .filter(value -> Bytes.of(redacted).text().contains(value.text())))
          .containsExactlyInAnyOrderElementsOf(page.leaves().stream().map(Leaf::record).toList());
      found.addAll(entries(page));
      rest = page.rest();
    }

    if (reverse) {
      Collections.reverse(found);
    }
    assertThat(found).isEqualTo(within(content, ranges));
  }

  @Test
  void onlyAReceiptMayWithholdARecord() {
    Trie trie = trie(Map.of(Bytes.utf8("a"), Bytes.utf8("1"), Bytes.utf8("b"), Bytes.utf8("2")));
    PageQuery names = new PageQuery(Ranges.of(Range.only(Bytes.utf8("a"))), PageQuery.Content.KEYS);
    QueryWire.Proof redacted =
        ProvedPage.verify(trie.hash(), names, Recorder.prove(trie, names)).redacted();

    assertThatExceptionOfType(VerificationException.class)
        .isThrownBy(() -> ProvedPage.verify(trie.hash(), names, redacted));
    Leaf shown = ProvedPage.verifyRedacted(trie.hash(), names, redacted).leaves().get(0);
    assertThatExceptionOfType(VerificationException.class).isThrownBy(shown::record);
  }

  @Property(seed = SEED, tries = 2_000)
  void aDiffFindsExactlyTheLeavesThatDiffer(
      @ForAll("contents") NavigableMap<Bytes, Bytes> before,
      @ForAll("contents") NavigableMap<Bytes, Bytes> edits,
      @ForAll("ranges") Ranges ranges) {
    NavigableMap<Bytes, Bytes> after = new TreeMap<>(before);
    edits.forEach(
        (key, value) ->
            after.compute(key, (same, old) -> value.text().matches("v[0-3]") ? null : value));
    Range range = ranges.list().get(0);
    LeafDiff diff = new LeafDiff(trie(before), trie(after), range);

    List<LeafDiff.Pair> found =
        Stream.generate(diff::next).takeWhile(Optional::isPresent).map(Optional::get).toList();

    assertThat(found)
        .extracting(LeafDiff.Pair::key)
        .containsExactlyElementsOf(
            Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .sorted()
                .filter(
                    key -> range.contains(key) && !Objects.equals(before.get(key), after.get(key)))
                .toList());
    assertThat(found)
        .allSatisfy(
            pair ->
                assertThat(
                        Stream.of(pair.before(), pair.after())
                            .map(leaf -> leaf == null ? null : leaf.record()))
                    .containsExactly(before.get(pair.key()), after.get(pair.key())));
  }

  @Property(seed = SEED, tries = 3_000)
  void aProofOfOtherRangesIsRefusedOrGivesTheTruth(
      @ForAll("contents") NavigableMap<Bytes, Bytes> content,
      @ForAll("ranges") Ranges asked,
      @ForAll("ranges") Ranges answered) {
    Trie trie = trie(content);
    assertThat(
            accepted(trie, asked, Recorder.prove(trie, answered, false, 1_000).toByteArray())
                .map(TriePropertiesTest::entries))
        .isIn(Optional.empty(), Optional.of(within(content, asked)));
  }

  @Property(seed = SEED, tries = 300)
  void hidingAnyOneLeafIsCaught(
      @ForAll("contents") NavigableMap<Bytes, Bytes> content, @ForAll("ranges") Ranges ranges) {
    Trie trie = trie(content);
    for (var hidden : within(content, ranges)) {
      Recorder recorder = new Recorder();
      Observer allButOne =
          node -> {
            if (!(node instanceof Leaf leaf && leaf.key().equals(hidden.getKey()))) {
              recorder.opened(node);
            }
          };
      content.keySet().forEach(key -> trie.observedBy(allButOne).find(key));
      assertThatExceptionOfType(VerificationException.class)
          .isThrownBy(() -> ProvedPage.verify(trie.hash(), ranges, recorder.proofOf(trie)))
          .extracting(VerificationException::rule)
          .isEqualTo(Rule.PROOF_COMPLETE);
    }
  }

  /** A changed cursor may shorten a page, so an accepted page must be true of what it covers. */
  @Property(seed = SEED, tries = 40)
  void noChangedByteGivesAnotherAnswer(
      @ForAll("contents") NavigableMap<Bytes, Bytes> content, @ForAll("ranges") Ranges ranges) {
    Trie trie = trie(content);
    byte[] proof = Recorder.prove(trie, ranges, false, 5).toByteArray();
    assertThat(accepted(trie, ranges, proof)).isPresent();
    for (int i = 0; i < proof.length; i++) {
      for (int mask : new int[] {1, 2, 4, 8, 16, 32, 64, 128, 255}) {
        byte[] changed = proof.clone();
        changed[i] = (byte) (changed[i] ^ mask);
        accepted(trie, ranges, changed)
            .ifPresent(
                page ->
                    assertThat(entries(page))
                        .isEqualTo(
                            within(content, ranges).stream()
                                .filter(entry -> !page.rest().contains(entry.getKey()))
                                .toList()));
      }
    }
  }

  @Test
  void theDeepestTrieNeedsNoDeepStack() throws Exception {
    // Each key leaves the line of all ones a bit later than the one before.
    List<Leaf> leaves = new ArrayList<>();
    for (int bit = 0; bit < 8_000; bit++) {
      byte[] key = new byte[1_000];
      Arrays.fill(key, (byte) 0xff);
      key[bit / 8] = (byte) (key[bit / 8] ^ (0x80 >> bit % 8));
      leaves.add(new Leaf(Bytes.of(key), Bytes.utf8("v")));
    }
    Bytes deepest = leaves.get(leaves.size() - 1).key();
    var onSmallStack =
        new java.util.concurrent.FutureTask<List<Leaf>>(
            () -> {
              Trie trie = Trie.of(leaves).with(List.of(), List.of(leaves.get(7_000).key()));
              Ranges asked = Ranges.of(Range.only(deepest));
              return ProvedPage.verify(trie.hash(), asked, Recorder.prove(trie, asked, false, 10))
                  .leaves();
            });
    new Thread(null, onSmallStack, "small stack", 160 << 10).start();
    assertThat(onSmallStack.get()).extracting(Leaf::key).containsExactly(deepest);
  }

  private static Optional<ProvedPage> accepted(Trie trie, Ranges ranges, byte[] proof) {
    try {
      return Optional.of(
          ProvedPage.verify(
              trie.hash(),
              ranges,
              Messages.parse(QueryWire.Proof.parser(), Bytes.of(proof), "proof")));
    } catch (VerificationException refused) {
      return Optional.empty();
    }
  }

  private static Trie trie(Map<Bytes, Bytes> content) {
    return Trie.of(
        content.entrySet().stream()
            .map(entry -> new Leaf(entry.getKey(), entry.getValue()))
            .toList());
  }

  private static List<Map.Entry<Bytes, Bytes>> entries(ProvedPage page) {
    return page.leaves().stream().map(leaf -> Map.entry(leaf.key(), leaf.record())).toList();
  }

  private static List<Map.Entry<Bytes, Bytes>> within(
      NavigableMap<Bytes, Bytes> content, Ranges ranges) {
    return ranges.list().stream()
        .flatMap(range -> content.subMap(range.from(), range.to()).entrySet().stream())
        .map(Map.Entry::copyOf)
        .toList();
  }
}
