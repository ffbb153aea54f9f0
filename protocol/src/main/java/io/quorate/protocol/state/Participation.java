package io.quorate.protocol.state;

import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.TxId;
import java.util.List;
import java.util.stream.Stream;

/** What a shard's state shows of its part in commands that another shard coordinates. */
public final class Participation {
  private Participation() {}

  /** Returns what shows whether a participant has finished these envelopes. */
  public static Ranges endsOf(List<TxId> ids) {
    return Ranges.ofKeys(
        ids.stream()
            .flatMap(id -> Stream.of(SystemKeys.prepared(id), SystemKeys.finished(id)))
            .toList());
  }

  /** Whether a participant holds nothing of an envelope, and never will again. */
  public static boolean hasEnded(TxId id, LeafLookup state, VerifiedHeader header) {
    return state.find(SystemKeys.prepared(id)) == null
        && (state.find(SystemKeys.finished(id)) != null || id.isExpiredAt(header.time()));
  }
}
