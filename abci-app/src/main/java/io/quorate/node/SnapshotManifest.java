package io.quorate.node;

import io.quorate.abci.Abci;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.store.SnapshotFile;
import java.util.ArrayList;
import java.util.List;

/**
 * What each chunk of a snapshot must hold. All who offer the snapshot offer the same manifest, so a
 * chunk that fails is its own sender's fault.
 *
 * @param handovers the heights of those headers, which fill the first chunks
 * @param parts the keys of each later chunk
 */
record SnapshotManifest(List<Long> handovers, List<Range> parts) {
  static final int FORMAT = 1;

  static SnapshotManifest of(List<Long> handovers, List<Bytes> cuts) {
    List<Range> parts = new ArrayList<>();
    Bytes from = SnapshotFile.ALL.from();
    for (Bytes cut : cuts) {
      parts.add(new Range(from, cut));
      from = cut;
    }
    parts.add(new Range(from, SnapshotFile.ALL.to()));
    return new SnapshotManifest(handovers, parts);
  }

  static SnapshotManifest read(Abci.Snapshot snapshot) {
    if (snapshot.getFormat() != FORMAT) {
      throw new InputException(
          "It has format %d, and this release knows only format %d.", snapshot.getFormat(), FORMAT);
    }
    var wire =
        Messages.parse(QueryWire.Manifest.parser(), Bytes.of(snapshot.getMetadata()), "manifest");
    SnapshotManifest manifest =
        of(wire.getHandoversList(), wire.getCutsList().stream().map(Bytes::of).toList());
    if (manifest.chunks() != snapshot.getChunks()) {
      throw new InputException("It has another number of chunks than its manifest.");
    }
    return manifest;
  }

  Abci.Snapshot describe(long height, Hash root) {
    var wire =
        QueryWire.Manifest.newBuilder()
            .addAllHandovers(handovers)
            .addAllCuts(parts.stream().skip(1).map(part -> part.from().toByteString()).toList());
    return Abci.Snapshot.newBuilder()
        .setHeight(height)
        .setFormat(FORMAT)
        .setChunks(chunks())
        .setHash(root.toByteString())
        .setMetadata(wire.build().toByteString())
        .build();
  }

  int chunks() {
    return handoverChunks() + parts.size();
  }

  int handoverChunks() {
    return (handovers.size() + Limits.HANDOVERS_AT_ONCE - 1) / Limits.HANDOVERS_AT_ONCE;
  }

  List<Long> handoversIn(int chunk) {
    int first = chunk * Limits.HANDOVERS_AT_ONCE;
    return handovers.subList(first, Math.min(handovers.size(), first + Limits.HANDOVERS_AT_ONCE));
  }

  Range partIn(int chunk) {
    return parts.get(chunk - handoverChunks());
  }
}
