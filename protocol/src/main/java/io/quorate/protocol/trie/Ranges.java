package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ranges in rising order, without overlap: what a client asks for and a proof covers. */
public record Ranges(List<Range> list) {
  /** In hex, this fits the engine's RPC body. */
  private static final int QUERY_BYTES = 400_000;

  public Ranges {
    list = List.copyOf(list);
    for (int i = 1; i < list.size(); i++) {
      if (list.get(i - 1).to().compareTo(list.get(i).from()) > 0) {
        throw new InputException("Ranges must rise and must not overlap.");
      }
    }
  }

  public static Ranges of(Range... ranges) {
    return new Ranges(Stream.of(ranges).sorted(Comparator.comparing(Range::from)).toList());
  }

  /** Returns the ranges that hold these keys and no others. */
  public static Ranges ofKeys(Collection<Bytes> keys) {
    return new Ranges(keys.stream().distinct().sorted().map(Range::only).toList());
  }

  /** Returns the keys that lie in any of these, which may overlap. */
  public static Ranges union(Collection<Range> ranges) {
    List<Range> joined = new ArrayList<>();
    for (Range next : ranges.stream().sorted(Comparator.comparing(Range::from)).toList()) {
      int last = joined.size() - 1;
      if (last < 0 || joined.get(last).to().compareTo(next.from()) <= 0) {
        joined.add(next);
      } else if (joined.get(last).to().compareTo(next.to()) < 0) {
        joined.set(last, new Range(joined.get(last).from(), next.to()));
      }
    }
    return new Ranges(joined);
  }

  public static Ranges decode(List<QueryWire.Range> ranges) {
    Limits.check("The query", ranges.size(), "ranges", Limits.QUERY_RANGES);
    return new Ranges(ranges.stream().map(Range::decode).toList());
  }

  public List<QueryWire.Range> encode() {
    return list.stream().map(Range::encode).toList();
  }

  /** Returns as many of the first ranges as one query can name. */
  public Ranges firstQuery() {
    int count = 0;
    for (long bytes = 0;
        count < Math.min(list.size(), Limits.QUERY_RANGES) && bytes < QUERY_BYTES;
        count++) {
      bytes += (long) list.get(count).from().size() + list.get(count).to().size();
    }
    return count == list.size() ? this : new Ranges(list.subList(0, count));
  }

  /** Returns these and then the later ones. */
  public Ranges followedBy(List<Range> later) {
    return new Ranges(Stream.concat(list.stream(), later.stream()).toList());
  }

  public boolean isEmpty() {
    return list.isEmpty();
  }

  public boolean contains(Bytes key) {
    Range range = firstEndingAfter(key);
    return range != null && range.contains(key);
  }

  /** Returns the part below the cursor. */
  public Ranges before(Bytes cursor) {
    return new Ranges(
        list.stream()
            .filter(r -> r.from().compareTo(cursor) < 0)
            .map(r -> r.contains(cursor) ? new Range(r.from(), cursor) : r)
            .toList());
  }

  /** Returns the part from the cursor on. */
  public Ranges from(Bytes cursor) {
    return new Ranges(
        list.stream()
            .filter(r -> r.to().compareTo(cursor) > 0)
            .map(r -> r.contains(cursor) ? new Range(cursor, r.to()) : r)
            .toList());
  }

  /**
   * Whether some key in these ranges could lie on one side of a fork that has the given key
   * beneath.
   */
  boolean meet(Bytes beneath, int crit, boolean onRight) {
    Bytes lowest = Bits.lowest(beneath, crit, onRight);
    Range range = firstEndingAfter(lowest);
    return range != null
        && (range.contains(lowest) || Bits.firstDifference(range.from(), lowest) > crit);
  }

  private @Nullable Range firstEndingAfter(Bytes key) {
    int low = 0;
    int high = list.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (list.get(middle).to().compareTo(key) > 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low < list.size() ? list.get(low) : null;
  }
}
