package io.quorate.protocol.state;

import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.wire.ShardWire;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** What keeps a shard from serving a key: it is another shard's, it is moving, or it is locked. */
public final class Barriers {
  private Barriers() {}

  /** Returns the ranges in which anything that bars these accesses would lie. */
  public static List<Range> of(Collection<KeyAccess> accesses) {
    List<Range> ranges = new ArrayList<>();
    for (KeyAccess access : accesses) {
      KeyPath path = access.path();
      ranges.add(
          path.isRoot()
              ? Range.under(SystemKeys.MOVES)
              : Range.only(SystemKeys.location(path.directory())));
      path.lineage().forEach(above -> ranges.add(Range.only(SystemKeys.lock(above))));
      if (access.reach() != KeyAccess.Reach.VALUE) {
        ranges.add(SystemKeys.locksBeneath(path));
      }
    }
    return ranges;
  }

  /** Returns the keys' own leaves too, which with the barriers prove them as inputs. */
  public static Ranges withKeys(Collection<KeyAccess> accesses) {
    List<Range> ranges = of(accesses);
    accesses.forEach(access -> ranges.add(Range.only(access.path().key())));
    return Ranges.union(ranges);
  }

  /** Returns why a shard cannot serve an access now. Of the root, it serves its own part. */
  public static Optional<Failure> objection(KeyAccess access, int shard, LeafLookup state) {
    boolean moving = access.isEverywhere() && state.hasAny(Range.under(SystemKeys.MOVES));
    if (!access.path().isRoot()) {
      ShardWire.Location location =
          Locations.of(state.find(SystemKeys.location(access.path().directory())));
      if (location.getShard() != shard) {
        return Optional.of(access.failure(Code.ELSEWHERE));
      }
      moving = location.getMoving();
    }
    return moving || isLocked(access, state)
        ? Optional.of(access.failure(Code.LOCKED))
        : Optional.empty();
  }

  public static boolean isLocked(KeyAccess access, LeafLookup state) {
    return access.path().lineage().stream()
            .anyMatch(above -> state.find(SystemKeys.lock(above)) != null)
        || (access.reach() != KeyAccess.Reach.VALUE
            && state.hasAny(SystemKeys.locksBeneath(access.path())));
  }
}
