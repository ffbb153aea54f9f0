package io.quorate.node;

import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.store.SnapshotFile;
import io.quorate.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves state sync from the store's own versions. It writes no files, and does nothing until a
 * peer asks.
 */
final class SnapshotServer {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotServer.class);

  /** A chunk ends with the leaf that takes it past this size. */
  static final int CHUNK_BYTES = 2_000_000;

  /** Nodes that are asked at the same time choose the same height, and so can share the work. */
  private static final int ROUND_HEIGHTS = 20;

  /**
   * With as long again as the chunks took, this leaves the new node time to fetch the blocks that
   * were made meanwhile.
   */
  private static final Duration LEASE = Duration.ofMinutes(1);

  private static final Duration OFFERED_FOR = Duration.ofSeconds(30);

  private record Offer(
      Abci.Snapshot snapshot, SnapshotManifest manifest, Instant made, Deadline stale) {}

  private final Store store;
  private final Handovers handovers;
  private final Retention retention;
  private final NavigableMap<Long, Offer> offers = new ConcurrentSkipListMap<>();
  private final Environment environment;
  private volatile boolean wanted;

  SnapshotServer(Store store, Handovers handovers, Retention retention, Environment environment) {
    this.environment = environment;
    this.store = store;
    this.handovers = handovers;
    this.retention = retention;
  }

  /**
   * Waits a moment, which is enough for a small state. A peer that gets nothing asks again in a few
   * seconds.
   */
  Abci.Snapshots list() {
    if (current().isEmpty() && !wanted) {
      wanted = true;
      environment.deadline(Duration.ofSeconds(1)).await(() -> !wanted);
    }
    var list = Abci.Snapshots.newBuilder();
    current()
        .map(Offer::snapshot)
        .ifPresent(
            snapshot -> {
              retention.lease(snapshot.getHeight(), LEASE);
              list.addSnapshots(snapshot);
            });
    return list.build();
  }

  private Optional<Offer> current() {
    return Optional.ofNullable(offers.lastEntry())
        .filter(last -> last.getKey() >= retention.mark())
        .map(Map.Entry::getValue)
        .filter(offer -> !offer.stale().hasPassed());
  }

  /** Makes an offer if one is wanted. That reads a whole state, off the path of consensus. */
  void prepare() {
    // The engine needs the two headers that follow.
    long newest =
        Math.min(
            store.newest().map(Store.Version::height).orElse(0L) - 2, handovers.firstAwaited() - 1);
    long round = newest - newest % ROUND_HEIGHTS;
    long floor = Math.max(store.oldestHeight().orElse(0) + 1, retention.mark());
    long height = round >= floor ? round : newest;
    if (wanted && height >= floor) {
      retention
          .read(store, height, () -> store.toScan(height).map(state -> offer(height, state)))
          .ifPresent(
              offer -> {
                offers.put(height, offer);
                while (offers.size() > 10) {
                  offers.pollFirstEntry();
                }
                LOG.info(
                    "Offering the state at height {} to a new node, in {} chunk(s).",
                    height,
                    offer.manifest().chunks());
              });
      wanted = false;
    }
  }

  /** Returns no content for a chunk that this node does not have. */
  Abci.Chunk load(Abci.LoadChunk request) {
    long height = request.getHeight();
    Offer offer = offers.get(height);
    if (offer == null
        || request.getFormat() != SnapshotManifest.FORMAT
        || request.getIndex() < 0
        || request.getIndex() >= offer.manifest().chunks()) {
      return Abci.Chunk.getDefaultInstance();
    }
    retention.lease(height, LEASE.plus(Duration.between(offer.made(), environment.now())));
    return Abci.Chunk.newBuilder()
        .setContent(
            retention
                .read(
                    store,
                    height,
                    () ->
                        store
                            .toScan(height)
                            .map(state -> content(offer.manifest(), request.getIndex(), state)))
                .orElse(ByteString.EMPTY))
        .build();
  }

  private Offer offer(long height, Trie state) {
    Offer known = offers.get(height);
    SnapshotManifest manifest =
        known != null
            ? known.manifest()
            : SnapshotManifest.of(
                store.handovers(0, Integer.MAX_VALUE).headMap(height, true).keySet().stream()
                    .map(block -> block + 1)
                    .toList(),
                cuts(height, state));
    return new Offer(
        manifest.describe(height, state.hash()),
        manifest,
        known != null ? known.made() : environment.now(),
        environment.deadline(OFFERED_FOR));
  }

  private List<Bytes> cuts(long height, Trie state) {
    List<Bytes> cuts = new ArrayList<>();
    long bytes = 0;
    for (Leaf leaf : state.scan(SnapshotFile.ALL)) {
      if (bytes > CHUNK_BYTES) {
        retention.lease(height, LEASE);
        cuts.add(leaf.key());
        bytes = 0;
      }
      bytes +=
          (long) leaf.key().size()
              + leaf.record().size()
              + (leaf.attachment() == null ? 0 : leaf.key().size() + state.attachment(leaf).size());
    }
    return cuts;
  }

  private ByteString content(SnapshotManifest manifest, int index, Trie state) {
    if (index < manifest.handoverChunks()) {
      List<Long> heights = manifest.handoversIn(index);
      return QueryWire.Handovers.newBuilder()
          .addAllHeaders(handovers.from(heights.get(0)).getHeadersList().subList(0, heights.size()))
          .build()
          .toByteString();
    }
    var out = ByteString.newOutput();
    try {
      SnapshotFile.writePages(state, manifest.partIn(index), out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteString();
  }
}
