package io.quorate.node;

import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.store.Loader;
import io.quorate.store.SnapshotFile;
import io.quorate.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a snapshot in. Each chunk proves itself before it is written, and the store has no state
 * until the last has.
 */
final class SnapshotReceiver {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotReceiver.class);

  private final Store store;
  private final Trust genesis;
  private @Nullable Transfer transfer;

  SnapshotReceiver(Store store, Trust genesis) {
    this.store = store;
    this.genesis = genesis;
  }

  boolean offer(Abci.OfferSnapshot request) {
    transfer = null;
    try {
      transfer = new Transfer(request);
      LOG.info(
          "Fetching the state at height {}, in {} chunk(s).",
          request.getSnapshot().getHeight(),
          request.getSnapshot().getChunks());
    } catch (InputException | VerificationException e) {
      LOG.warn("Refused a snapshot. {}", e.getMessage());
    }
    return transfer != null;
  }

  Abci.ApplyChunkReply apply(Abci.ApplyChunk chunk) {
    var reply =
        Abci.ApplyChunkReply.newBuilder().setResult(Abci.ApplyChunkReply.Result.REJECT_SNAPSHOT);
    Transfer now = transfer;
    if (now == null || chunk.getIndex() != now.next) {
      return reply.build();
    }
    try {
      now.take(chunk.getContent());
    } catch (InputException | VerificationException | IOException e) {
      LOG.warn(
          "Rejected the peer {}: its chunk {} is false. {}",
          Printable.brief(chunk.getSender()),
          chunk.getIndex(),
          e.getMessage());
      return reply
          .setResult(Abci.ApplyChunkReply.Result.RETRY)
          .addRefetchChunks(chunk.getIndex())
          .addRejectSenders(chunk.getSender())
          .build();
    }
    if (now.next == now.manifest.chunks()) {
      transfer = null;
      if (!now.publish()) {
        LOG.warn(
            "Rejected the peer {}: its snapshot's handovers do not lead to its validators.",
            Printable.brief(chunk.getSender()));
        return reply.addRejectSenders(chunk.getSender()).build();
      }
      LOG.info("The state at height {} is whole and verified.", now.height);
    }
    return reply.setResult(Abci.ApplyChunkReply.Result.ACCEPT).build();
  }

  private final class Transfer {
    final long height;
    final Hash root;
    final SnapshotManifest manifest;
    final Loader loader;
    final Map<Long, Bytes> handovers = new HashMap<>();
    Trust trust = genesis;
    int next;

    Transfer(Abci.OfferSnapshot offer) {
      height = offer.getSnapshot().getHeight();
      root = Hash.from(Bytes.of(offer.getAppHash()));
      manifest = SnapshotManifest.read(offer.getSnapshot());
      long from = genesis.firstHeight();
      for (long handover : manifest.handovers()) {
        if (handover < from || handover > height + 1) {
          throw new InputException("Its handovers are not in order.");
        }
        from = handover + 1;
      }
      loader = new Loader(store, height);
    }

    /** Changes nothing if it throws. */
    void take(ByteString content) throws IOException {
      if (next < manifest.handoverChunks()) {
        List<VerifiedHeader> headers = new ArrayList<>();
        Trust reached =
            trust.through(
                QueryWire.Handovers.parseFrom(content).getHeadersList(),
                Long.MAX_VALUE,
                headers::add);
        if (!headers.stream()
            .map(VerifiedHeader::height)
            .toList()
            .equals(manifest.handoversIn(next))) {
          throw new InputException("It has other handovers than the manifest names.");
        }
        trust = reached;
        headers.forEach(header -> handovers.put(header.stateHeight(), Bytes.of(header.encode())));
      } else {
        List<Leaf> leaves = new ArrayList<>();
        SnapshotFile.readPages(content.newInput(), root, manifest.partIn(next), leaves::addAll);
        loader.add(leaves);
      }
      next++;
    }

    boolean publish() {
      Trie state = loader.state();
      boolean whole =
          state.hash().equals(root)
              && Roster.of(state).set().hash().equals(trust.setAt(Long.MAX_VALUE).getValue());
      if (whole) {
        loader.publish(state, handovers);
      }
      return whole;
    }
  }
}
