package io.quorate.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quorate.abci.Abci;
import io.quorate.machine.Block;
import io.quorate.machine.Machine;
import io.quorate.machine.ProvedRun;
import io.quorate.machine.TxResult;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Branch;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Fuel;
import io.quorate.store.Inspection;
import io.quorate.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Keys that each part from one long key at another bit, so that the trie is as deep as it can be.
 */
class DeepKeysIT {
  private static final String LONGEST =
      String.join("/", Collections.nCopies(4, "w".repeat(Limits.NAME_BYTES)));

  @Test
  void everyWalkFitsASmallStackAndFuelBoundsABlocksWork(@TempDir Path folder)
      throws InterruptedException, ExecutionException {
    var task = new FutureTask<>(() -> walk(folder), true);
    new Thread(null, task, "small stack", 200_000).start();
    assertThat(task.get()).isTrue();
  }

  private static void walk(Path folder) {
    try (TestStore chain = new TestStore(folder.resolve("source"));
        Store copy = Store.open(folder.resolve("copy"))) {
      // The deepest go first, so that building the trie costs little.
      List<String> keys = new ArrayList<>(List.of(LONGEST));
      for (int at = LONGEST.length() - 1; at >= 0; at--) {
        for (int bit = 0; bit < 7 && LONGEST.charAt(at) != '/'; bit++) {
          keys.add(
              LONGEST.substring(0, at)
                  + (char) ('w' ^ (1 << bit))
                  + LONGEST.substring(at + 1, at + 1 + (255 - at % 256 - 1))
                  + (at < 768 ? "/x" : ""));
        }
      }
      for (int from = 0; from < keys.size(); from += 50) {
        assertThat(
                chain
                    .run(
                        List.of(
                            TestStore.puts(
                                keys.subList(from, Math.min(keys.size(), from + 50)), "1")))
                    .executed()
                    .results()
                    .get(0)
                    .code())
            .isZero();
      }
      Trie state = chain.newest().state();
      assertThat(Branch.toward(state, KeyPath.parse(LONGEST).key()).steps())
          .hasSizeGreaterThan(7_000);

      AtomicLong opened = new AtomicLong();
      Command flood = TestStore.puts(Collections.nCopies(600, LONGEST), "2");
      List<Bytes> full =
          IntStream.range(0, 2)
              .mapToObj(
                  i ->
                      Envelope.sign(
                              "chain",
                              new ByteWriter().u32(i).u64(0).toBytes(),
                              100,
                              List.of(flood),
                              TestStore.KEY)
                          .encode())
              .toList();
      assertThat(
              Machine.execute(
                      state.observedBy(node -> opened.incrementAndGet()),
                      new Block(chain.newest().height() + 1, Instant.EPOCH, full))
                  .results())
          .extracting(TxResult::code)
          .containsOnly(Code.OUT_OF_FUEL.number());
      assertThat(opened.get()).isLessThan(Limits.BLOCK_FUEL / Fuel.FORK + 1_000);

      ProvedRun last = chain.run(List.of(TestStore.puts(List.of(LONGEST), "3")));
      assertThat(ShownTrie.read(last.readProof()).hash()).isEqualTo(state.hash());
      SnapshotServer server = chain.offer();
      Abci.Snapshot snapshot = server.list().getSnapshots(0);
      var receiver = new SnapshotReceiver(copy, TestStore.ROOT);
      assertThat(receiver.offer(chain.offered(snapshot))).isTrue();
      IntStream.range(0, snapshot.getChunks())
          .forEach(
              index ->
                  assertThat(
                          TestStore.apply(
                                  receiver, index, TestStore.chunk(server, snapshot, index), "peer")
                              .getResult())
                      .isEqualTo(Abci.ApplyChunkReply.Result.ACCEPT));
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .forever()
          .until(() -> !chain.store.prune(Long.MAX_VALUE));
      assertThat(Inspection.of(chain.store).leaves()).isEqualTo(Inspection.of(copy).leaves());
    }
  }
}
