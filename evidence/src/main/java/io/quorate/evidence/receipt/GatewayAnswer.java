package io.quorate.evidence.receipt;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.state.Listing;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.json.JsonRecord;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.CommandId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A gateway's answer, and what the receipt inside it proves. Whoever is handed the answer reads
 * that, and not the receipt, so the two must agree.
 *
 * @param firstVersion whether the receipt has version 1. With that, one page of a listing came with
 *     the receipt of all its names
 */
record GatewayAnswer(JsonNode answer, JsonNode proved, boolean firstVersion) {
  private static final List<String> VALUE_FIELDS =
      List.of("key", "value", "valueBase64", "absent", "writtenAt");
  private static final List<String> CHANGE_FIELDS =
      List.of(
          "height", "position", "time", "key", "value", "valueBase64", "deleted", "signer", "id");

  void check() {
    if (!agrees()) {
      throw new VerificationException(
          Rule.FOLLOWS_FROM_EVIDENCE, "The answer says something else than the receipt inside it.");
    }
  }

  private boolean agrees() {
    try {
      return !answer.has("differences")
          && valuesAgree()
          && itemsAgree()
          && (firstVersion || nextAgrees())
          && changesAgree()
          && writeAgrees()
          && Stream.of("job", "branch", "functions", "written")
              .allMatch(field -> answer.path(field).equals(proved.path(field)))
          && answer
              .path("height")
              .equals(
                  (answer.has("changes") ? first() : proved)
                      .path(proved.has("firstHeight") ? "firstHeight" : "height"));
    } catch (InputException malformed) {
      return false;
    }
  }

  private boolean valuesAgree() {
    List<JsonNode> values = all("values");
    return Stream.concat(
                Stream.of(answer).filter(one -> one.has("key")),
                answer.path("values").valueStream())
            .allMatch(item -> values.stream().anyMatch(value -> same(item, value, VALUE_FIELDS)))
        && (!answer.has("fieldValue")
            || Json.value(answer, "value")
                .flatMap(value -> JsonRecord.field(value, answer.path("field").asText()))
                .equals(Optional.of(answer.path("fieldValue").asText())));
  }

  private boolean itemsAgree() {
    if (answer.has("count")) {
      return !answer.has("items")
          && Receipts.parts(proved).allMatch(part -> part.has("count"))
          && answer.path("count").asLong()
              == Math.min(
                  first().path("limit").asLong(Long.MAX_VALUE),
                  Receipts.parts(proved).mapToLong(part -> part.path("count").asLong()).sum());
    }
    List<String> given =
        answer.path("items").valueStream().map(item -> item.path("key").asText()).toList();
    Set<String> listed =
        Receipts.parts(proved)
            .flatMap(
                part ->
                    part.path("names")
                        .valueStream()
                        .map(
                            name ->
                                part.path("recursive").asBoolean()
                                        || part.path("key").asText().equals("/")
                                    ? name.asText()
                                    : part.path("key").asText() + "/" + name.asText()))
            .collect(toSet());
    if (firstVersion) {
      return listed.containsAll(given);
    }
    List<JsonNode> values = all("values");
    Map<String, JsonNode> byKey =
        values.stream()
            .collect(
                toMap(value -> value.path("key").asText(), value -> value, (one, other) -> one));
    Comparator<KeyPath> order =
        Listing.of(KeyPath.ROOT, true).reversed(first().path("reverse").asBoolean()).order();
    return given.equals(
            listed.stream().map(KeyPath::parse).sorted(order).map(KeyPath::toString).toList())
        && answer
            .path("items")
            .valueStream()
            .allMatch(
                item ->
                    same(
                        item,
                        byKey.getOrDefault(
                            item.path("key").asText(), Json.object().set("key", item.path("key"))),
                        VALUE_FIELDS));
  }

  /** A page that is full may not be the last, and must say where to go on. */
  private boolean nextAgrees() {
    JsonNode rows = answer.path(answer.has("changes") ? "changes" : "items");
    if (rows.size() != first().path("limit").asInt(-1)) {
      return !answer.has("next");
    }
    JsonNode last = rows.path(rows.size() - 1);
    return answer
        .path("next")
        .asText()
        .equals(
            !answer.has("changes")
                ? last.path("key").asText()
                : last.path("shard").asInt()
                    + ":"
                    + last.path("height")
                    + ":"
                    + last.path("position"));
  }

  private boolean changesAgree() {
    List<JsonNode> changes = all("changes");
    return answer.path("changes").size() == changes.size()
        && IntStream.range(0, changes.size())
            .allMatch(i -> same(answer.path("changes").path(i), changes.get(i), CHANGE_FIELDS));
  }

  private boolean writeAgrees() {
    return (!answer.has("id")
            || CommandId.parse(answer.path("id").asText())
                .withoutChain()
                .toString()
                .equals(proved.path("id").asText()))
        && answer.path("code").equals(proved.at("/failure/code"))
        && (!answer.has("status") || answer.path("status").equals(proved.path("status")))
        && answer.path("results").size() == proved.path("results").size()
        // In an answer, a plain put yields nothing.
        && IntStream.range(0, answer.path("results").size())
            .allMatch(
                step -> {
                  Optional<Bytes> stated = Json.value(answer.path("results").path(step), "value");
                  JsonNode result = proved.path("results").path(step);
                  return stated.equals(Json.value(result, "value"))
                      || (result.has("key") && stated.equals(Optional.of(Bytes.EMPTY)));
                });
  }

  private JsonNode first() {
    return Receipts.parts(proved).findFirst().orElseThrow();
  }

  private List<JsonNode> all(String field) {
    return Receipts.parts(proved).flatMap(part -> part.path(field).valueStream()).toList();
  }

  private static boolean same(JsonNode one, JsonNode other, List<String> fields) {
    return fields.stream().allMatch(field -> one.path(field).equals(other.path(field)));
  }
}
