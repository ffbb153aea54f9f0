package io.quorate.protocol.trie;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ComparisonTest {
  @Property(seed = "11", tries = 200)
  void findsExactlyTheKeysThatDifferWithFewQuestions(@ForAll long seed) {
    Random random = new Random(seed);
    Trie local =
        Trie.of(
            IntStream.range(0, 1_000).mapToObj(i -> new Leaf(key(2 * i), Bytes.EMPTY)).toList());
    List<Bytes> changed =
        random
            .ints(0, 2_000)
            .distinct()
            .limit(random.nextInt(4))
            .mapToObj(ComparisonTest::key)
            .sorted()
            .toList();
    Map<Boolean, List<Bytes>> deleted =
        changed.stream()
            .collect(
                Collectors.partitioningBy(key -> local.find(key) != null && random.nextBoolean()));
    Trie remote =
        local.with(
            deleted.get(false).stream().map(key -> new Leaf(key, key)).toList(), deleted.get(true));

    AtomicInteger questions = new AtomicInteger();
    List<Trie> shown =
        Comparison.explore(
                local,
                key -> {
                  questions.incrementAndGet();
                  return ShownTrie.read(
                      Recorder.prove(remote, Ranges.of(Range.only(key)), false, 1_000));
                },
                key -> false)
            .stream()
            .map(ShownTrie::read)
            .toList();

    assertThat(shown).extracting(Trie::hash).containsExactly(local.hash(), remote.hash());
    assertThat(Comparison.differingKeys(shown.get(0), shown.get(1))).isEqualTo(changed);
    assertThat(questions.get()).isLessThanOrEqualTo(1 + 20 * changed.size());
  }

  private static Bytes key(int number) {
    return KeyPath.parse("d" + number % 7 + "/" + number).key();
  }
}
