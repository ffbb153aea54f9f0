package io.quorate.protocol.shard;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.wire.ShardWire;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A key that a command or a read needs, and how much of it. */
public record Want(KeyPath path, Reach reach) {
  /** Each includes those before it. */
  public enum Reach {
    VALUE,
    /** The tally of the keys beneath. */
    SUM,
    /** Every key beneath. */
    TREE;

    public int number() {
      return switch (this) {
        case VALUE -> 0;
        case SUM -> 1;
        case TREE -> 2;
      };
    }

    public static Reach of(long number) {
      return Stream.of(values())
          .filter(reach -> reach.number() == number)
          .findAny()
          .orElseThrow(() -> new InputException("A hold has the unknown reach %d.", number));
    }

    public boolean includes(Reach other) {
      return compareTo(other) >= 0;
    }
  }

  /** A shard's state, or the part of it that {@link #barriers} names. */
  public interface State {
    @Nullable Leaf find(Bytes key);

    boolean hasAny(Range range);

    static State of(Collection<Leaf> leaves) {
      NavigableMap<Bytes, Leaf> byKey = new TreeMap<>();
      leaves.forEach(leaf -> byKey.put(leaf.key(), leaf));
      return new State() {
        @Override
        public @Nullable Leaf find(Bytes key) {
          return byKey.get(key);
        }

        @Override
        public boolean hasAny(Range range) {
          return !byKey.subMap(range.from(), range.to()).isEmpty();
        }
      };
    }
  }

  public static Want value(KeyPath path) {
    return new Want(path, Reach.VALUE);
  }

  public static Want tree(KeyPath path) {
    return new Want(path, Reach.TREE);
  }

  public static void checkDirectory(KeyPath path) {
    if (path.isRoot() || !path.parent().isRoot()) {
      throw new InputException(
          "Only a top-level directory has a shard of its own, and %s is none.", path.word());
    }
  }

  /** Returns the ranges in which anything that bars these would lie. */
  public static List<Range> barriers(Collection<Want> wants) {
    List<Range> ranges = new ArrayList<>();
    for (Want want : wants) {
      ranges.add(
          want.path.isRoot()
              ? Range.under(SystemKeys.MOVES)
              : Range.only(SystemKeys.place(want.path.directory())));
      want.path.lineage().forEach(above -> ranges.add(Range.only(SystemKeys.lock(above))));
      if (want.reach != Reach.VALUE) {
        ranges.add(SystemKeys.locksBeneath(want.path));
      }
    }
    return ranges;
  }

  /** Returns the keys' own leaves too, which with the barriers prove them as inputs. */
  public static Ranges withBarriers(Collection<Want> wants) {
    List<Range> ranges = barriers(wants);
    wants.forEach(want -> ranges.add(Range.only(want.path.key())));
    return Ranges.union(ranges);
  }

  /** Whether every shard has a part of it. */
  public boolean isEverywhere() {
    return path.isRoot() && reach != Reach.VALUE;
  }

  /** Returns why a shard cannot give this now. Of the root, it gives its own part. */
  public Optional<Failure> objection(int shard, State state) {
    boolean moving = isEverywhere() && state.hasAny(Range.under(SystemKeys.MOVES));
    if (!path.isRoot()) {
      ShardWire.Place place = Places.of(state.find(SystemKeys.place(path.directory())));
      if (place.getShard() != shard) {
        return Optional.of(failure(Code.ELSEWHERE));
      }
      moving = place.getMoving();
    }
    return moving || isLocked(state) ? Optional.of(failure(Code.LOCKED)) : Optional.empty();
  }

  public boolean isLocked(State state) {
    return path.lineage().stream().anyMatch(above -> state.find(SystemKeys.lock(above)) != null)
        || (reach != Reach.VALUE && state.hasAny(SystemKeys.locksBeneath(path)));
  }

  public Failure failure(Code code) {
    return Failure.of(code, path.toString(), reach.number());
  }
}
