package io.quorate.store;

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
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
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
  void aVersionWritesOnlyAlongItsChangedPaths() {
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
    }
    try (RocksDatabase database = new RocksDatabase(folder)) {
      assertThat(database.get(new Address(1, 0).row())).isNotNull();
      assertThat(database.get(new Address(1, 12).row())).isNull();
    }
  }

  @Test
  void pruningKeepsEveryRowThatIsReachedAndNoOther() {
    try (Store store = Store.open(folder)) {
      Map<Long, Trie> inMemory = fill(store, 0, 400);
      store.commit(401, store.newest().orElseThrow().state(), Bytes.EMPTY, List.of(), true);
      assertThat(store.prune(390)).as("one step is bounded").isTrue();
      while (store.prune(390)) {
        assertThat(store.oldestHeight().orElseThrow()).isLessThan(390);
      }
      assertThat(store.at(389)).isEmpty();
      LongStream.rangeClosed(390, 400)
          .forEach(height -> assertSame(store.toScan(height).orElseThrow(), inMemory.get(height)));

      store.keepHandover(401, key(1));
      store.commit(402, store.newest().orElseThrow().state(), Bytes.EMPTY);
      assertThat(store.prune(Long.MAX_VALUE)).isFalse();
      assertThat(store.handovers(0, 10)).isEqualTo(Map.of(401L, key(1)));
      assertThat(
              LongStream.rangeClosed(0, 402)
                  .boxed()
                  .flatMap(
                      version ->
                          IntStream.range(0, 200).mapToObj(turn -> new Address(version, turn)))
                  .filter(address -> store.database.get(address.row()) != null))
          .containsExactlyInAnyOrderElementsOf(
              addresses(store.newest().orElseThrow().state().root()).toList());
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.oldestHeight()).hasValue(402);
    }
  }

  private static Stream<Address> addresses(Node node) {
    if (node instanceof Pages.Stored stored) {
      return Stream.concat(Stream.of(stored.address()), addresses(stored.load()));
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
      database.write(batch -> batch.put(new byte[] {'f'}, new byte[] {2}));
    }
    assertThatExceptionOfType(StoreException.class)
        .isThrownBy(() -> Store.open(folder))
        .withMessageContaining("has format 2");
  }

  /** Commits random changes, and returns the same versions made without a store. */
  private Map<Long, Trie> fill(Store store, long from, long to) {
    Map<Long, Trie> versions = new TreeMap<>();
    Trie plain = store.newest().map(version -> Trie.of(leaves(version.state()))).orElse(FIRST);
    for (long height = from; height <= to; height++) {
      List<Leaf> puts =
          random
              .ints(random.nextInt(30), 0, 200)
              .mapToObj(
                  i ->
                      new Leaf(
                          key(i),
                          key(random.nextInt()),
                          i % 3 == 0 ? Attachment.of(key(random.nextInt())) : null))
              .toList();
      List<Bytes> deletes =
          random.ints(random.nextInt(15), 0, 200).distinct().mapToObj(StoreTest::key).toList();
      plain = plain.with(puts, deletes);
      store.commit(
          height,
          store.newest().map(Store.Version::state).orElse(FIRST).with(puts, deletes),
          key((int) height));
      versions.put(height, plain);
    }
    return versions;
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
