package io.quorate.evidence.state;

import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.protocol.wire.ReceiptWire;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Which changes are asked of one chain, counting back from a state.
 *
 * @param recursive whether those beneath the key are wanted too
 * @param fromHeight the lowest block whose changes are wanted
 * @param since a time that the block before that one must be older than
 * @param beforePosition of the state's own block, only the changes before this one are wanted
 */
public record TrailQuery(
    KeyPath key,
    boolean recursive,
    long fromHeight,
    Optional<Instant> since,
    int limit,
    OptionalInt beforePosition) {
  public TrailQuery {
    if (limit < 1) {
      throw new InputException("The number of changes must be 1 or more, not %d.", limit);
    }
    if (fromHeight < 1 || beforePosition.orElse(0) < 0) {
      throw new InputException("Blocks are counted from 1, and their changes from 0.");
    }
  }

  public static TrailQuery decode(ReceiptWire.History wire) {
    return new TrailQuery(
        KeyPath.parse(wire.getKey()),
        wire.getRecursive(),
        wire.getFromHeight(),
        wire.hasSince() ? Optional.of(Instant.ofEpochMilli(wire.getSince())) : Optional.empty(),
        wire.getLimit() == 0 ? PageQuery.NO_LIMIT : wire.getLimit(),
        wire.hasBeforePosition() ? OptionalInt.of(wire.getBeforePosition()) : OptionalInt.empty());
  }

  public ReceiptWire.History encode() {
    var wire =
        ReceiptWire.History.newBuilder()
            .setKey(key.toString())
            .setRecursive(recursive)
            .setFromHeight(fromHeight)
            .setLimit(limit == PageQuery.NO_LIMIT ? 0 : limit);
    since.map(Instant::toEpochMilli).ifPresent(wire::setSince);
    beforePosition.ifPresent(wire::setBeforePosition);
    return wire.build();
  }
}
