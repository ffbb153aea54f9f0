package io.quorate.proxy.tree;

import io.quorate.client.Change;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.ReadConsistency;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which changes are asked of a tree, counting back from a state.
 *
 * @param recursive whether those beneath the key are wanted too
 * @param since the first moment whose changes are wanted
 * @param after the place of the last change that the caller has, after which it goes on
 */
public record HistoryRequest(
    KeyPath key, boolean recursive, Optional<Moment> since, int limit, Optional<Place> after) {
  /** Where a change lies. Its text is SHARD:HEIGHT:POSITION. */
  public record Place(int shard, long height, int position) {
    private static final Pattern TEXT = Pattern.compile("([0-9]{1,2}):([0-9]{1,18}):([0-9]{1,9})");

    public static Place of(Change change) {
      return new Place(change.shard(), change.height(), change.position());
    }

    public static Place parse(String text) {
      Matcher parts = TEXT.matcher(text);
      if (!parts.matches()) {
        throw new InputException(
            "A history goes on after the 'next' of its last page, not after %s.",
            Printable.brief(text));
      }
      return new Place(
          Integer.parseInt(parts.group(1)),
          Long.parseLong(parts.group(2)),
          Integer.parseInt(parts.group(3)));
    }

    @Override
    public String toString() {
      return shard + ":" + height + ":" + position;
    }
  }

  public HistoryRequest {
    if (limit < 1) {
      throw new InputException("The number of changes must be 1 or more, not %d.", limit);
    }
  }

  public static HistoryRequest of(KeyPath key, boolean recursive) {
    return new HistoryRequest(
        key, recursive, Optional.empty(), PageQuery.NO_LIMIT, Optional.empty());
  }

  /**
   * Refuses a span that ends before it begins, as its empty answer would pass for a clean audit.
   */
  void checkBefore(ReadConsistency until, ProvedState upTo, Supplier<Instant> now) {
    Moment first = since.orElse(null);
    if ((first instanceof Moment.Time time
            && time.time().isAfter(upTo.time())
            && time.time().isAfter(until.time().orElseGet(() -> now.get().plusSeconds(2))))
        || (first instanceof Moment.Height height
            && height.height() > upTo.height() + (until.isHeight() ? 0 : 1))) {
      throw new InputException(
          "The history is to begin after its end, which is height %d, of %s. 'since' must be the"
              + " earlier bound, and a bare number is a height.",
          upTo.height(), upTo.time());
    }
  }

  public HistoryRequest since(Optional<Moment> first) {
    return new HistoryRequest(key, recursive, first, limit, after);
  }

  public HistoryRequest limited(int most) {
    return new HistoryRequest(key, recursive, since, most, after);
  }

  public HistoryRequest after(Optional<Place> last) {
    return new HistoryRequest(key, recursive, since, limit, last);
  }
}
