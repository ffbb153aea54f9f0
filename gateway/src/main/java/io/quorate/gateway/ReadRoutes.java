package io.quorate.gateway;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.History;
import io.quorate.evidence.EvidenceFile;
import io.quorate.evidence.receipt.VerifiedReceipt;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Ranges;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.KeyHistory;
import java.io.IOException;
import java.util.List;

/** The routes that read the tree. */
final class ReadRoutes {
  private ReadRoutes() {}

  static void get(Exchange request) {
    KeyPath key = request.key("key");
    ConsistentCut state = request.tree().values(request.consistency(), List.of(key));
    ProvedState.Item item = state.items(List.of(key)).get(0);
    ObjectNode answer =
        request.withReceipt(
            Answers.proved(state).setAll(Answers.item(item)),
            () -> state.receiptOfValues(List.of(key)));
    if (item.value() == null) {
      request.refuse(404, answer, Printable.word(key.toString()) + " is proved to have no value.");
    } else {
      request.reply(answer);
    }
  }

  static void values(Exchange request) {
    List<KeyPath> keys = request.http().queryParams("key").stream().map(KeyPath::parse).toList();
    ConsistentCut state = request.tree().values(request.consistency(), keys);
    ObjectNode answer = Answers.proved(state);
    answer.putArray("values").addAll(state.items(keys).stream().map(Answers::item).toList());
    request.reply(request.withReceipt(answer, () -> state.receiptOfValues(keys)));
  }

  static void ls(Exchange request) {
    KeyPath key = request.key("key");
    boolean recursive = request.flag("recursive");
    int limit = request.limit(Limits.PAGE_LEAVES, Limits.PAGE_LEAVES);
    ConsistentCut state = request.tree().beneath(request.consistency(), key);
    ObjectNode answer = Answers.proved(state);
    ArrayNode items = answer.putArray("items");
    state.walk(
        Ranges.of(recursive ? key.descendants() : key.children()),
        request.text("after").isEmpty() ? null : request.key("after"),
        false,
        item -> {
          if (items.size() == limit) {
            answer.set("next", items.get(limit - 1).get("key"));
            return false;
          }
          items.add(Answers.item(item));
          return true;
        });
    request.withReceipt(answer, () -> state.receiptOfListing(key, recursive));
    if (items.isEmpty() && !key.isRoot() && !state.entry(key).exists()) {
      request.refuse(404, answer, Printable.word(key.toString()) + " is proved absent.");
    } else {
      request.reply(answer);
    }
  }

  static void history(Exchange request) {
    int limit = request.limit(100, 1_000);
    KeyHistory changes =
        request
            .tree()
            .history(request.consistency(), request.key("key"), request.flag("recursive"));
    History history = changes.newest(limit);
    ObjectNode answer =
        Answers.proved(changes.upTo())
            .put("earlierHeight", history.earlierHeight())
            .put("beforeTrust", history.beforeTrust());
    if (history.earlierShard() != 0) {
      answer.put("earlierShard", history.earlierShard());
    }
    answer.putArray("changes").addAll(history.changes().stream().map(Answers::change).toList());
    request.reply(answer);
  }

  static void ics23(Exchange request) {
    request.reply(
        Answers.ics23(
            request.tree().stateOf(request.consistency(), request.key("key")), request.key("key")));
  }

  static void verify(Exchange request) throws IOException {
    byte[] given = request.bytes(2 * Limits.REPLY_BYTES);

    try {
      VerifiedReceipt receipt = request.tree().verify(EvidenceFile.json(given));
      ObjectNode answer = Json.object().set("statement", receipt.statement());
      receipt.proved().forEach(answer.putArray("proved")::add);
      receipt.assumed().forEach(answer.putArray("assumed")::add);
      request.reply(answer);
    } catch (VerificationException e) {
      request.refuse(
          422, Json.object().put("rule", e.rule().name()), String.valueOf(e.getMessage()));
    }
  }
}
