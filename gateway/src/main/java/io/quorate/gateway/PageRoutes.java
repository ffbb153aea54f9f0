package io.quorate.gateway;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.History;
import io.quorate.evidence.state.Listing;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Ranges;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.HistoryRequest;
import io.quorate.proxy.tree.KeyHistory;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The routes that answer a page at a time. A page has at most its limit, and it has {@code next}
 * unless it is proved to be the last.
 */
final class PageRoutes {
  /** A page ends with the value that takes it past this size, which leaves room for its receipt. */
  private static final int PAGE_BYTES = Limits.RECEIPT_PROOF_BYTES / 2;

  private PageRoutes() {}

  static void ls(Exchange request) {
    KeyPath key = request.key("key");
    Listing all =
        Listing.of(key, request.flag("recursive"))
            .between(request.given("from"), request.given("to"))
            .reversed(request.flag("reverse"))
            .withValues(request.given("values").isEmpty() || request.flag("values"));
    Listing rest = request.text("after").isEmpty() ? all : all.after(request.text("after"));
    int limit = request.limit(Limits.PAGE_LEAVES, Limits.PAGE_LEAVES);
    ConsistentCut state = request.tree().beneath(request.consistency(), key);
    ObjectNode answer = Answers.proved(state);
    long found;
    if (request.flag("count")) {
      Listing counted = request.given("limit").isPresent() ? rest.limited(limit) : rest;
      found = state.count(counted);
      request.withReceipt(answer.put("count", found), () -> state.receiptOfCount(counted));
    } else {
      Listing oneMore = rest.limited(limit + 1);
      int size =
          fill(
              answer,
              "items",
              limit,
              rest.values()
                  ? state.items(oneMore).map(Answers::item)
                  : state.keys(oneMore).map(child -> Json.object().put("key", child.toString())));
      request.withReceipt(
          answer,
          () -> state.receiptOfListing(rest.limited(answer.has("next") ? size : limit + 1)));
      found = size;
    }
    if (found == 0 && !state.exists(key)) {
      request.refuse(404, answer, Printable.word(key.toString()) + " is proved absent.");
    } else {
      request.reply(answer);
    }
  }

  static void history(Exchange request) {
    KeyHistory changes =
        request
            .tree()
            .history(
                request.consistency(),
                HistoryRequest.of(request.key("key"), request.flag("recursive"))
                    .since(request.given("since").map(Moment::parse))
                    .limited(request.limit(100, 1_000))
                    .after(
                        Optional.of(request.text("after"))
                            .filter(text -> !text.isEmpty())
                            .map(HistoryRequest.Place::parse)));
    KeyHistory.Page page = changes.page();
    History history = page.history();
    ObjectNode answer =
        Answers.proved(changes.upTo())
            .put("earlierHeight", history.earlierHeight())
            .put("beforeTrust", history.beforeTrust());
    if (history.earlierShard() != 0) {
      answer.put("earlierShard", history.earlierShard());
    }
    answer.putArray("changes").addAll(history.changes().stream().map(Answers::change).toList());
    if (page.more()) {
      answer.put(
          "next",
          HistoryRequest.Place.of(history.changes().get(history.changes().size() - 1)).toString());
    }
    request.reply(request.withReceipt(answer, () -> changes.receipt(page)));
  }

  static void diff(Exchange request) {
    KeyPath prefix = request.key("prefix");
    int limit = request.limit(Limits.PAGE_LEAVES, Limits.PAGE_LEAVES);
    Ranges rest = prefix.subtree();
    if (!request.text("after").isEmpty()) {
      if (!rest.contains(request.key("after").key())) {
        throw new InputException(
            "after must be the 'next' of the last page, which is a whole key at or beneath the"
                + " prefix.");
      }
      rest = rest.from(request.key("after").key().append(0));
    }
    ConsistentCut before =
        request.tree().beneath(Moment.parse(request.text("from")).consistency(), prefix);
    ConsistentCut after =
        request
            .tree()
            .beneath(
                request
                    .given("to")
                    .map(Moment::parse)
                    .map(Moment::consistency)
                    .orElse(ReadConsistency.NEWEST),
                prefix);
    ObjectNode answer = Answers.proved(after).set("from", Answers.proved(before));
    var unused =
        fill(answer, "differences", limit, before.diff(after, rest).map(Answers::difference));
    request.reply(answer);
  }

  /**
   * Adds the first rows to an answer, and {@code next} if there are more. Returns how many it
   * added.
   */
  private static int fill(ObjectNode answer, String field, int limit, Stream<ObjectNode> rows) {
    ArrayNode page = answer.putArray(field);
    long bytes = 0;
    for (Iterator<ObjectNode> rest = rows.iterator(); rest.hasNext(); ) {
      if (page.size() == limit || bytes > PAGE_BYTES) {
        answer.set("next", page.path(page.size() - 1).path("key"));
        break;
      }
      ObjectNode row = rest.next();
      page.add(row);
      bytes += row.valueStream().mapToLong(part -> Bytes.utf8(part.asText()).size()).sum();
    }
    return page.size();
  }
}
