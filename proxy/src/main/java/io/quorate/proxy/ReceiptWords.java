package io.quorate.proxy;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Printable;
import io.quorate.protocol.shard.Shard;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Failure;
import io.quorate.proxy.files.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Says in words what a verified receipt proves, and what that rests on. */
public final class ReceiptWords {
  private ReceiptWords() {}

  public static List<String> proved(JsonNode proved) {
    return Receipts.parts(proved).flatMap(part -> provedOf(part).stream()).toList();
  }

  public static List<String> assumed(JsonNode proved, boolean withVerdict) {
    return Stream.concat(
            Receipts.parts(proved)
                .flatMap(part -> assumedOf(part, withVerdict).stream())
                .distinct(),
            Stream.of(
                    "Each shard's part is of its own height. The receipt does not show that they"
                        + " held at one moment.")
                .filter(several -> proved.has("parts")))
        .toList();
  }

  private static List<String> provedOf(JsonNode proved) {
    String where = "height " + proved.path("height") + " of the chain " + brief(proved, "chain");
    return switch (proved.path("kind").asText()) {
      case "values" ->
          proved
              .path("values")
              .valueStream()
              .map(
                  value ->
                      "At "
                          + where
                          + ", "
                          + brief(value, "key")
                          + (value.has("absent")
                              ? " had no value."
                              : " had the value "
                                  + value(value)
                                  + ", written at height "
                                  + value.path("writtenAt")
                                  + "."))
              .toList();
      case "listing" ->
          List.of(
              "At "
                  + where
                  + ", "
                  + (proved.path("key").asText().equals("/")
                          && Shard.numberOf(proved.path("chain").asText()) != 0
                      ? "that shard's part of "
                      : "")
                  + brief(proved, "key")
                  + " had exactly the "
                  + proved.path("names").size()
                  + (proved.path("recursive").asBoolean() ? " descendant(s)" : " child(ren)")
                  + " that the receipt lists.");
      default -> write(proved, where);
    };
  }

  private static List<String> assumedOf(JsonNode proved, boolean withVerdict) {
    JsonNode header = proved.path("provedUnder");
    return List.of(
        "The genesis or header that you trust is the chain's own.",
        "The validators who signed header "
            + header.path("header")
            + " ("
            + header.path("signers")
            + " of "
            + header.path("validators")
            + ", with more than 2/3 of the power) were honest, and their keys and those of earlier"
            + " validators have stayed secret since.",
        withVerdict
            ? "No verdict but the one that you hold convicts the chain at or below this height."
            : "No verdict convicts the chain at or below this height.",
        "Times are those that the validators signed, and can lag by as long as the chain had"
            + " paused. Nothing is said of later heights.");
  }

  private static List<String> write(JsonNode proved, String where) {
    String status = proved.path("status").asText();
    if (!proved.has("command")) {
      return List.of(
          status.equals(Fate.Missing.NEVER.label())
              ? "By "
                  + where
                  + " the write "
                  + brief(proved, "id")
                  + " had expired without running. It never ran."
              : "At "
                  + where
                  + " there was no record of the write "
                  + brief(proved, "id")
                  + ". That settles nothing ("
                  + status
                  + ").");
    }
    List<String> words =
        new ArrayList<>(
            List.of(
                "At "
                    + where
                    + ", dated "
                    + brief(proved, "time")
                    + ", the key "
                    + brief(proved, "signer")
                    + " sent: "
                    + brief(proved, "command")));
    if (proved.has("firstHeight")) {
      words.add(
          "That repeated a request which ran at height "
              + proved.path("firstHeight")
              + ", and had no second effect.");
    }
    proved
        .path("functions")
        .forEach(
            called ->
                words.add(
                    "It called "
                        + brief(called, "name")
                        + ", the module whose SHA-256 is "
                        + brief(called, "hash")
                        + "."));
    JsonNode failure = proved.path("failure");
    words.add(
        proved.has("failure")
            ? "It was rejected, and changed nothing: "
                + new Failure(
                        failure.path("code").asInt(),
                        failure.path("subject").asText(),
                        failure.path("number").asLong())
                    .message()
            : proved.path("branch").asText().equals("else")
                ? "A condition did not hold, so "
                    + (proved.path("results").isEmpty()
                        ? "nothing was written."
                        : "only its else branch was applied.")
                : "It was applied.");
    proved
        .path("results")
        .forEach(
            result ->
                words.add(
                    result.has("key")
                        ? "It set " + brief(result, "key") + " to " + value(result) + "."
                        : result.has("deleted")
                            ? "It deleted "
                                + value(result)
                                + " value(s) at "
                                + (result.path("recursive").asBoolean() ? "or beneath " : "")
                                + brief(result, "deleted")
                                + "."
                            : result.has("deployed")
                                ? "It deployed, as "
                                    + brief(result, "deployed")
                                    + ", the module whose SHA-256 is "
                                    + value(result)
                                    + "."
                                : "A step yielded " + value(result) + "."));
    return words;
  }

  private static String value(JsonNode json) {
    return json.has("value")
        ? brief(json, "value")
        : "(" + Json.base64(json, "valueBase64").size() + " bytes that are not text)";
  }

  private static String brief(JsonNode json, String field) {
    return Printable.brief(json.path(field).asText());
  }
}
