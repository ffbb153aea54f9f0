package io.quorate.node;

import static io.quorate.abci.Abci.ApplyChunkReply.Result.ACCEPT;
import static io.quorate.abci.Abci.ApplyChunkReply.Result.RETRY;
import static io.quorate.node.TestStore.apply;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.trie.Range;
import io.quorate.store.Inspection;
import io.quorate.store.SnapshotFile;
import io.quorate.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateSyncTest {
  @AutoClose private static TestStore source;
  private static SnapshotServer server;
  private static Abci.Snapshot snapshot;

  @TempDir Path folder;

  @BeforeAll
  static void fill(@TempDir Path from) {
    source = new TestStore(from);
    for (int block = 0; block < 9; block++) {
      source.run(
          List.of(
              TestStore.puts(
                  IntStream.range(600 * block, 600 * (block + 1)).mapToObj(i -> "k/" + i).toList(),
                  "v".repeat(1_000))));
    }
    server = source.offer();
    snapshot = server.list().getSnapshots(0);
    assertThat(snapshot.getChunks()).isEqualTo(3);
  }

  @Test
  void eachFalseChunkCostsItsSenderAndNothingElse() throws IOException {
    Range part = SnapshotManifest.read(snapshot).partIn(1);
    var shorter = ByteString.newOutput();
    SnapshotFile.writePages(
        source.newest().state(), new Range(part.from(), part.from().append(0)), shorter);
    byte[] otherValue = chunk(1).toByteArray();
    otherValue[otherValue.length - 500]++;

    try (Store store = Store.open(folder)) {
      var receiver = new SnapshotReceiver(store, TestStore.ROOT);
      assertThat(receiver.offer(source.offered(snapshot))).isTrue();
      assertThat(apply(receiver, 0, chunk(0), "honest").getResult()).isEqualTo(ACCEPT);
      for (ByteString lie :
          List.of(
              ByteString.EMPTY,
              chunk(0),
              chunk(2),
              chunk(1).substring(0, 1_500_000),
              shorter.toByteString(),
              ByteString.copyFrom(otherValue))) {
        assertThat(apply(receiver, 1, lie, "liar"))
            .isEqualTo(
                Abci.ApplyChunkReply.newBuilder()
                    .setResult(RETRY)
                    .addRefetchChunks(1)
                    .addRejectSenders("liar")
                    .build());
      }
      assertThat(apply(receiver, 1, chunk(1), "honest").getResult()).isEqualTo(ACCEPT);
      assertThat(apply(receiver, 2, chunk(2), "honest").getResult()).isEqualTo(ACCEPT);
      assertThat(Inspection.of(store))
          .extracting(Inspection::height, Inspection::root)
          .containsExactly(snapshot.getHeight(), source.newest().state().hash());
    }
  }

  @Test
  void anInterruptedSyncLeavesNoStateAndCanBeginAgain() {
    for (int chunks : List.of(2, 3)) {
      try (Store store = Store.open(folder)) {
        assertThat(store.newest()).isEmpty();
        var receiver = new SnapshotReceiver(store, TestStore.ROOT);
        assertThat(receiver.offer(source.offered(snapshot))).isTrue();
        IntStream.range(0, chunks)
            .forEach(
                index ->
                    assertThat(apply(receiver, index, chunk(index), "honest").getResult())
                        .isEqualTo(ACCEPT));
        assertThat(store.newest().isPresent()).isEqualTo(chunks == 3);
      }
    }
  }

  @Test
  void aFalseManifestOrMissingHandoversAreRefused() {
    try (Store store = Store.open(folder)) {
      var receiver = new SnapshotReceiver(store, TestStore.ROOT);
      SnapshotManifest claiming =
          new SnapshotManifest(List.of(5L), SnapshotManifest.read(snapshot).parts());
      for (Abci.Snapshot.Builder lie :
          List.of(
              snapshot.toBuilder().setChunks(4),
              snapshot.toBuilder().setFormat(2),
              snapshot.toBuilder().setMetadata(ByteString.copyFromUtf8("?")))) {
        assertThat(receiver.offer(source.offered(lie.build()))).isFalse();
      }
      assertThat(
              receiver.offer(
                  source.offered(
                      claiming.describe(snapshot.getHeight(), source.newest().state().hash()))))
          .isTrue();
      assertThat(apply(receiver, 0, ByteString.EMPTY, "liar").getRejectSendersList())
          .containsExactly("liar");

      var foundedByOthers =
          new SnapshotReceiver(store, Trust.startingAt("chain", 1, Hash.of(Bytes.EMPTY)));
      assertThat(foundedByOthers.offer(source.offered(snapshot))).isTrue();
      assertThat(
              IntStream.range(0, 3)
                  .mapToObj(
                      index -> apply(foundedByOthers, index, chunk(index), "liar").getResult()))
          .containsExactly(ACCEPT, ACCEPT, Abci.ApplyChunkReply.Result.REJECT_SNAPSHOT);
      assertThat(store.newest()).isEmpty();
    }
  }

  private static ByteString chunk(int index) {
    return TestStore.chunk(server, snapshot, index);
  }
}
