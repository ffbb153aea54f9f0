package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * What a client asks of a trie. The node may end the page sooner, and chooses nothing else.
 *
 * @param reverse whether the page begins at the highest key
 * @param limit the most leaves that are wanted
 */
public record PageQuery(Ranges ranges, Content content, boolean reverse, int limit) {
  public static final int NO_LIMIT = Integer.MAX_VALUE;

  /** How much of each leaf is wanted. Each includes those before it. */
  public enum Content {
    KEYS,
    RECORDS,
    ATTACHMENTS
  }

  public PageQuery(Ranges ranges, Content content) {
    this(ranges, content, false, NO_LIMIT);
  }

  public static PageQuery decode(QueryWire.Query query) {
    return new PageQuery(
        Ranges.decode(query.getRangesList()),
        query.getAttachments() ? Content.ATTACHMENTS : Content.RECORDS,
        query.getReverse(),
        query.getLimit() > 0 ? query.getLimit() : NO_LIMIT);
  }

  public QueryWire.Query.Builder encode() {
    return QueryWire.Query.newBuilder()
        .addAllRanges(ranges.encode())
        .setAttachments(content == Content.ATTACHMENTS)
        .setReverse(reverse)
        .setLimit(limit < Limits.PAGE_LEAVES ? limit : 0);
  }

  /** Returns the same question of other ranges, after so many leaves have been found. */
  public PageQuery over(Ranges others, int found) {
    return new PageQuery(others, content, reverse, limit == NO_LIMIT ? limit : limit - found);
  }

  /** Returns the ranges in the order in which they are walked. */
  List<Range> rangesInOrder() {
    List<Range> ordered = new ArrayList<>(ranges.list());
    if (reverse) {
      Collections.reverse(ordered);
    }
    return ordered;
  }

  Iterable<Leaf> scan(Trie trie, Range range) {
    return reverse ? trie.scanInReverse(range) : trie.scan(range);
  }

  /** Returns the cursor of a page that ends with a leaf. */
  Bytes cursorAfter(Leaf leaf) {
    return reverse ? leaf.key() : leaf.key().append(0);
  }

  /** Returns the cursor of a page that ends with a range. */
  Bytes cursorAfter(Range range) {
    return reverse ? range.from() : range.to();
  }

  /** Returns what a page with this cursor covers. */
  Ranges upTo(Bytes cursor) {
    return cursor.isEmpty() ? ranges : reverse ? ranges.from(cursor) : ranges.before(cursor);
  }

  /** Returns what a page with this cursor leaves for the next. */
  Ranges beyond(Bytes cursor) {
    return cursor.isEmpty() ? Ranges.of() : reverse ? ranges.before(cursor) : ranges.from(cursor);
  }
}
