package io.quorate.store;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoreTest {
  private static final Range ALL = new Range(Bytes.EMPTY, Bytes.fromHex("ff"));
  private static final Trie FIRST =
      Trie.of(List.of(new Leaf(KeyPath.ROOT.key(), Bytes.utf8("root"))));

  @TempDir Path folder;
  private final Random random = new Random(3);

  @Test
  void everyVersionReadsBackAfterReopening() {
    Map<Long, Trie> inMemory;
    try (Store store = Store.open(folder)) {
      inMemory = fill(store, 7, 40);
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.oldestHeight()).hasValue(7);
      assertThat(store.at(6)).isEmpty();
      assertThat(store.at(41)).isEmpty();
      inMemory.forEach((height, trie) -> assertSame(store.at(height).orElseThrow().state(), trie));
    }
  }

  @Test
  void theNewestVersionsCanBeReplacedByOthers() {
    try (Store store = Store.open(folder)) {
      Map<Long, Trie> first = fill(store, 0, 20);
      store.discardFrom(12);
      assertThat(store.at(12)).isEmpty();
      assertThat(store.note(12)).isEmpty();
      assertThat(store.note(11)).hasValue(key(11));
      assertSame(store.newest().orElseThrow().state(), first.get(11L));
      fill(store, 12, 20)
          .forEach((height, trie) -> assertSame(store.at(height).orElseThrow().state(), trie));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 3_000, 40_000})
  void theMemoryThatPagesMayTakeChangesNoVersion(long heapBytes) {
    try (Store store = Store.open(folder, heapBytes)) {
      Map<Long, Trie> inMemory = fill(store, 0, 60);
      assertThat(store.prune(50)).isFalse();
      LongStream.rangeClosed(50, 60)
          .forEach(
              height -> assertSame(store.at(height).orElseThrow().state(), inMemory.get(height)));
    }
  }

  @Test
  void aVersionWritesOnlyWhatChangedOnItsPaths() {
    try (Store store = Store.open(folder)) {
      store.commit(
          0,
          FIRST.with(
              IntStream.range(0, 20_000).mapToObj(i -> new Leaf(key(i), key(i))).toList(),
              List.of()),
          Bytes.EMPTY);
      store.commit(
          1,
          store
              .newest()
              .orElseThrow()
              .state()
              .with(List.of(new Leaf(key(12_345), key(0))), List.of()),
          Bytes.EMPTY);

      // Whole pages would take over twice as much.
      assertThat(rows(store, 1, 2).values().stream().mapToInt(Bytes::size).sum())
          .isBetween(100, 600);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "2, 20000", "3, 200000", "4, 100000000", "5, 100000000", "6, 100000000"})
  void pruningKeepsEveryRecordThatIsReachedAndNoOther(long seed, long heapBytes) {
    random.setSeed(seed);
    try (Store store = Store.open(folder, heapBytes)) {
      Map<Long, Trie> inMemory = fill(store, 0, 1_000);
      store.commit(1_001, store.newest().orElseThrow().state(), Bytes.EMPTY, List.of(), true);
      for (long below : List.of(3L, 4L, 500L, 990L)) {
        while (store.prune(below)) {
          assertThat(store.oldestHeight().orElseThrow()).isLessThan(below);
        }
        assertThat(store.at(below - 1)).isEmpty();
        LongStream.rangeClosed(below, below + 10)
            .forEach(
                height -> assertSame(store.toScan(height).orElseThrow(), inMemory.get(height)));
      }

      store.keepHandover(1_001, key(1));
      store.commit(1_002, store.newest().orElseThrow().state(), Bytes.EMPTY);
      assertThat(store.prune(Long.MAX_VALUE)).isFalse();
      assertThat(store.handovers(0, 10)).isEqualTo(Map.of(1_001L, key(1)));
      assertThat(rows(store, 0, 1_002).keySet())
          .isEqualTo(
              addresses(store.toScan(1_002).orElseThrow().root())
                  .map(address -> Bytes.of(address.row()))
                  .collect(toSet()));
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.oldestHeight()).hasValue(1_002);
    }
  }

  @Test
  void oneStepOfPruningIsBounded() {
    try (Store store = Store.open(folder)) {
      var unused = fill(store, 0, 2_000);
      assertThat(store.prune(2_000)).isTrue();
    }
  }

  @Test
  void theFirstFormatIsMarkedAsTheSecondOnlyOnceAVersionIsWritten() {
    byte[] mark = {'f'};
    try (RocksDatabase database = new RocksDatabase(folder)) {
      database.write(batch -> batch.put(mark, new byte[] {1}));
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.database.get(mark).at(0)).isEqualTo(1);
      store.commit(0, FIRST, Bytes.EMPTY);
      assertThat(store.database.get(mark).at(0)).isEqualTo(2);
    }
  }

  private static Map<Bytes, Bytes> rows(Store store, long from, long to) {
    return store.database.scan(
        Table.start(Table.VERSIONS, from), Table.start(Table.VERSIONS, to), Integer.MAX_VALUE);
  }

  private static Stream<Address> addresses(Node node) {
    if (node instanceof Pages.Stored stored) {
      return Stream.of(
              Stream.of(stored.address()),
              addresses(stored.load()),
              Stream.iterate(stored.bases(), Objects::nonNull, Bases::earlier).map(Bases::newest))
          .flatMap(identity());
    }
    if (node instanceof Inner fork) {
      return Stream.concat(addresses(fork.left()), addresses(fork.right()));
    }
    return Stream.ofNullable(((Leaf) node).attachment())
        .map(stored -> ((Pages.StoredAttachment) stored).address());
  }

  @Test
  void aSkippedHeightIsRefused() {
    try (Store store = Store.open(folder)) {
      store.commit(0, FIRST, Bytes.EMPTY);
      assertThatThrownBy(() -> store.commit(2, FIRST, Bytes.EMPTY))
          .hasMessageContaining("does not follow");
    }
  }

  @Test
  void aChangedRowIsNeverServed() {
    try (Store store = Store.open(folder)) {
      store.commit(0, FIRST, Bytes.EMPTY);
    }
    try (RocksDatabase database = new RocksDatabase(folder)) {
      byte[] row = database.get(new Address(0, 0).row()).toArray();
      row[row.length - 1]++;
      database.write(batch -> batch.put(new Address(0, 0).row(), row));
    }
    try (Store store = Store.open(folder)) {
      assertThatExceptionOfType(StoreException.class)
          .isThrownBy(() -> store.newest().orElseThrow().state().find(KeyPath.ROOT.key()))
          .withMessageContaining("damaged");
    }
  }

  @Test
  void aStoreInUseIsNamed() {
    try (Store store = Store.open(folder)) {
      assertThatExceptionOfType(InputException.class)
          .isThrownBy(() -> Store.open(folder))
          .withMessageContaining("Stop that node");
      assertThat(store.newest()).isEmpty();
    }
  }

  @Test
  void aLaterFormatIsNamed() {
    try (RocksDatabase database = new RocksDatabase(folder)) {
      database.write(batch -> batch.put(new byte[] {'f'}, new byte[] {3}));
    }
    assertThatExceptionOfType(StoreException.class)
        .isThrownBy(() -> Store.open(folder))
        .withMessageContaining("has format 3");
  }

  /** Commits random changes, and returns the same versions made without a store. */
  private Map<Long, Trie> fill(Store store, long from, long to) {
    Map<Long, Trie> versions = new TreeMap<>();
    Trie plain = store.newest().map(version -> Trie.of(leaves(version.state()))).orElse(FIRST);
    for (long height = from; height <= to; height++) {
      int most = random.nextBoolean() ? 4 : 30;
      List<Leaf> puts = Stream.generate(this::anyLeaf).limit(random.nextInt(most)).toList();
      List<Bytes> deletes =
          Stream.generate(this::anyKey).limit(random.nextInt(most / 2)).distinct().toList();
      if (random.nextInt(10) == 0) {
        Bytes directory = anyKey().slice(0, 3 + random.nextInt(2));
        deletes =
            leaves(plain).stream().map(Leaf::key).filter(key -> key.startsWith(directory)).toList();
      }
      plain = plain.with(puts, deletes);
      store.commit(
          height,
          store.newest().map(Store.Version::state).orElse(FIRST).with(puts, deletes),
          key((int) height));
      versions.put(height, plain);
    }
    return versions;
  }

  /** The directories have the same shapes, so that a page can be taken for another. */
  private Bytes anyKey() {
    return KeyPath.parse("acq".charAt(random.nextInt(3)) + "/" + random.nextInt(120)).key();
  }

  private Leaf anyLeaf() {
    return new Leaf(
        anyKey(), anyBytes(200), random.nextInt(3) == 0 ? Attachment.of(anyBytes(2_000)) : null);
  }

  private Bytes anyBytes(int rareSize) {
    byte[] bytes = new byte[random.nextInt(10) == 0 ? rareSize : 8];
    random.nextBytes(bytes);
    return Bytes.of(bytes);
  }

  private static List<Leaf> leaves(Trie trie) {
    return StreamSupport.stream(trie.scan(ALL).spliterator(), false)
        .map(
            leaf ->
                new Leaf(
                    leaf.key(),
                    leaf.record(),
                    leaf.attachment() == null ? null : Attachment.of(trie.attachment(leaf))))
        .toList();
  }

  /** A proof of everything holds every fork, leaf and attachment. */
  private static void assertSame(Trie stored, Trie expected) {
    assertThat(Recorder.prove(stored, Ranges.of(ALL), true, 1_000))
        .isEqualTo(Recorder.prove(expected, Ranges.of(ALL), true, 1_000));
  }

  private static Bytes key(int number) {
    return KeyPath.parse("k/" + number).key();
  }
}
