package io.quorate.gateway;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.evidence.EvidenceFile;
import io.quorate.evidence.receipt.VerifiedReceipt;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.json.JsonRecord;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.shards.ConsistentCut;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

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
    Optional<String> field = request.given("field");
    if (item.value() == null) {
      request.refuse(404, answer, Printable.word(key.toString()) + " is proved to have no value.");
    } else if (field.isPresent()) {
      Bytes value = item.value();
      JsonRecord.field(value, field.get())
          .ifPresentOrElse(
              text -> request.reply(answer.put("field", field.get()).put("fieldValue", text)),
              () -> request.refuse(404, answer, Answers.noField(key, value, field.get())));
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
