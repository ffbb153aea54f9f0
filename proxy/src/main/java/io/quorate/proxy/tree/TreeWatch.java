package io.quorate.proxy.tree;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.quorate.client.Change;
import io.quorate.client.UnreachableException;
import io.quorate.client.Watch;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.ChainWatch;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Permits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows a prefix on every shard, as its directory may move to any. Each shard's changes come in
 * order.
 */
public final class TreeWatch implements Watch {
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final Pattern MARK = Pattern.compile("([0-9]{1,18})\\.([0-9]{1,9}|-1)");

  private final List<ChainWatch> watchers = new ArrayList<>();
  private final List<String> marks;
  private final TreeClient tree;
  private final Permits polling;
  private int turn;
  private volatile boolean closed;

  /** Begins after a {@link #position}. */
  public TreeWatch(TreeClient tree, KeyPath prefix, String position) {
    this.tree = tree;
    this.polling = new Permits(tree.main().scheduler(), 1);
    marks = new CopyOnWriteArrayList<>(position.split(",", -1));
    if (marks.size() != tree.reader().covered().size()
        || !marks.stream().allMatch(MARK.asMatchPredicate())) {
      throw new InputException(
          "A watch begins from a height, or after a Last-Event-ID as the events have it.");
    }
    for (String mark : marks) {
      int dot = mark.indexOf('.');
      watchers.add(
          new ChainWatch(
              tree.shards().get(tree.reader().covered().get(watchers.size())),
              prefix,
              Long.parseLong(mark.substring(0, dot)),
              Integer.parseInt(mark.substring(dot + 1)) + 1));
    }
  }

  /**
   * Begins with a height of the prefix's shard, or without one with what comes next. Heights 0 and
   * 1 stand for the beginning of every shard.
   */
  static TreeWatch from(TreeClient tree, KeyPath prefix, @Nullable Long height) {
    if (height != null && height < 0) {
      throw new InputException("A height is 0 or more, not %d.", height);
    }
    Map<Integer, Long> starts;
    if (height != null && (height <= 1 || tree.reader().covered().size() == 1)) {
      starts = tree.shards().each(tree.reader().covered(), shard -> height);
    } else if (tree.reader().covered().size() == 1 || (prefix.isRoot() && height == null)) {
      starts =
          tree.shards()
              .each(tree.reader().covered(), shard -> tree.shards().get(shard).read().height() + 1);
    } else {
      ProvedState owner = tree.values(ReadConsistency.NEWEST, List.of(prefix)).only();
      starts =
          tree.shards()
              .each(
                  tree.reader().covered(),
                  shard ->
                      shard == owner.shard()
                          ? requireNonNullElse(height, owner.height() + 1)
                          : nextHeight(tree, shard, owner));
    }
    return new TreeWatch(
        tree, prefix, starts.values().stream().map(start -> start + ".-1").collect(joining(",")));
  }

  /**
   * Of a shard that is away, it begins where the owner last heard of it. No later move there can
   * lie before that.
   */
  private static long nextHeight(TreeClient tree, int shard, ProvedState owner) {
    try {
      return tree.shards().get(shard).readSettled().height() + 1;
    } catch (UnreachableException e) {
      return Math.max(
          owner.shards().get(shard - 1).seen() + 1,
          tree.shards().get(shard).light().profile().seenHeight());
    }
  }

  /** Returns how far it has come on each shard. */
  public String position() {
    return String.join(",", marks);
  }

  @Override
  public Optional<Change> poll(Duration wait) {
    return polling.holding(() -> next(tree.main().scheduler().deadline(wait)));
  }

  private Optional<Change> next(Deadline deadline) {
    do {
      for (int i = 0; i < watchers.size(); i++, turn = (turn + 1) % watchers.size()) {
        Optional<Change> next =
            watchers
                .get(turn)
                .poll(watchers.size() == 1 ? deadline.remaining() : Duration.ofMillis(1));
        if (next.isPresent()) {
          marks.set(turn, next.get().height() + "." + next.get().position());
          return next;
        }
      }
    } while (!closed && !tree.shards().isClosed() && deadline.pause(PAUSE));
    return Optional.empty();
  }

  @Override
  public void close() {
    closed = true;
    watchers.forEach(ChainWatch::close);
  }
}
