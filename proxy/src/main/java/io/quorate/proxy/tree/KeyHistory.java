package io.quorate.proxy.tree;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.Change;
import io.quorate.client.History;
import io.quorate.client.NotKeptException;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.ChangeTrail;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.state.TrailQuery;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWatch;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.TimeSearch;
import io.quorate.proxy.shards.ShardClients;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** The changes of a key up to a state, through every shard that has had it. */
public record KeyHistory(ShardClients shards, ProvedState upTo, HistoryRequest request) {
  /** Leaves room in a receipt for the page's proofs. */
  private static final int PAGE_BYTES = Limits.RECEIPT_PROOF_BYTES / 2;

  /**
   * A walk that has ended.
   *
   * @param trails what it asked of each shard
   * @param beforeTrust whether the rest lies before the profile's trust begins
   */
  public record Walk(List<Receipts.Trail> trails, ChangeTrail.Rest rest, boolean beforeTrust) {
    /** Whether it ended where the key came from another shard, which may have earlier changes. */
    public boolean endsAtMove() {
      return rest.height() > 0 && rest.shard() != trails.get(trails.size() - 1).upTo().shard();
    }

    public JsonNode receipt() {
      return Receipts.ofHistory(trails);
    }
  }

  /**
   * The newest changes that are asked for, as many as fit in one answer.
   *
   * @param more whether there may be others that are asked for too
   */
  public record Page(History history, boolean more) {}

  /** Hands over the changes, newest first, for as long as the taker returns true. */
  @CanIgnoreReturnValue
  public Walk walk(Predicate<Change> taker) {
    List<Receipts.Trail> trails = new ArrayList<>();
    AtomicInteger taken = new AtomicInteger();
    for (ProvedState state = upTo; ; ) {
      ChainClient chain = shards.get(state.shard());
      TrailQuery query = query(chain, state, trails.isEmpty(), taken.get());
      trails.add(new Receipts.Trail(state, query, chain::readAt));
      ChangeTrail.Rest rest =
          ChangeTrail.walk(
              state,
              query,
              chain::readAt,
              change -> {
                taken.incrementAndGet();
                return taker.test(ChainWatch.toApi(change));
              });
      // A height means nothing on the shard that the key came from.
      if (rest.shard() == state.shard()
          || rest.height() == 0
          || request
              .since()
              .filter(since -> since instanceof Moment.Height first && first.height() > 1)
              .isPresent()) {
        return end(trails, rest, chain);
      }
      state = shards.get(rest.shard()).readAt(rest.height());
    }
  }

  /** Returns the first page of a request that has a limit. */
  public Page page() {
    // One more shows whether there are others, and where.
    return limited(request.limit() + 1).pageUntil(request.limit(), PAGE_BYTES, false);
  }

  /** Returns the newest changes: whole blocks, until there are at least so many. */
  History wholeBlocks(int least) {
    return limited(PageQuery.NO_LIMIT).pageUntil(least, Limits.REPLY_BYTES, true).history();
  }

  /** Returns the receipt of a page. It is full exactly if there may be more. */
  public JsonNode receipt(Page page) {
    return limited(page.more() ? page.history().changes().size() : request.limit() + 1)
        .walk(change -> true)
        .receipt();
  }

  private Page pageUntil(int count, long bytes, boolean wholeBlocks) {
    AtomicLong room = new AtomicLong(bytes);
    List<Change> found = new ArrayList<>();
    AtomicBoolean more = new AtomicBoolean();
    try {
      Walk walk =
          walk(
              change -> {
                more.set(
                    (found.size() >= count || room.get() <= 0)
                        && !(wholeBlocks
                            && found.get(found.size() - 1).height() == change.height()));
                room.addAndGet(-change.value().map(Bytes::size).orElse(0));
                return !more.get() && found.add(change);
              });
      return new Page(
          new History(
              upTo.height(), found, walk.rest().height(), walk.rest().shard(), walk.beforeTrust()),
          more.get());
    } catch (NotKeptException e) {
      // The caller gets what is kept, and this failure when it asks for more.
      if (found.isEmpty()) {
        throw e;
      }
      Change last = found.get(found.size() - 1);
      return new Page(
          new History(upTo.height(), found, last.height() - 1, last.shard(), false), true);
    }
  }

  private KeyHistory limited(int most) {
    return new KeyHistory(shards, upTo, request.limited(most));
  }

  private TrailQuery query(ChainClient chain, ProvedState state, boolean first, int taken) {
    long from = Math.max(1, firstHeight(chain));
    Optional<Instant> since = Optional.empty();
    Moment asked = request.since().orElse(null);
    if (asked instanceof Moment.Height height) {
      from = Math.max(from, height.height());
    } else if (asked instanceof Moment.Time time) {
      Optional<ProvedState> before = new TimeSearch(chain).lastBefore(time.time(), state);
      from = before.map(found -> found.height() + 1).orElse(from);
      since = before.map(found -> time.time());
    }
    return new TrailQuery(
        request.key(),
        request.recursive(),
        Math.min(from, state.height() + 1),
        since,
        request.limit() == PageQuery.NO_LIMIT ? request.limit() : request.limit() - taken,
        request.after().filter(place -> first).stream()
            .mapToInt(HistoryRequest.Place::position)
            .findAny());
  }

  /** The state at which trust begins still shows whether there were changes before it. */
  private Walk end(List<Receipts.Trail> trails, ChangeTrail.Rest rest, ChainClient chain) {
    TrailQuery last = trails.get(trails.size() - 1).query();
    boolean cut =
        rest.shard() == chain.shard()
            && rest.height() > 0
            && rest.height() < firstHeight(chain)
            && last.since().isEmpty()
            && request
                .since()
                .filter(
                    since ->
                        since instanceof Moment.Height height
                            && height.height() >= firstHeight(chain))
                .isEmpty();
    long height =
        cut && chain.shard() == 0 && rest.height() == firstHeight(chain) - 1
            ? new ChangeTrail(chain::readAt, request.key(), request.recursive())
                .lastBefore(firstHeight(chain))
            : rest.height();
    return new Walk(
        trails, new ChangeTrail.Rest(rest.shard(), height, rest.elsewhere()), cut && height > 0);
  }

  private static long firstHeight(ChainClient chain) {
    return chain.light().profile().trust().firstHeight();
  }
}
