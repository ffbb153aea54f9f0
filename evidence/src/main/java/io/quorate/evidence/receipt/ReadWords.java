package io.quorate.evidence.receipt;

import static io.quorate.evidence.receipt.Words.quoted;
import static io.quorate.evidence.receipt.Words.value;
import static io.quorate.evidence.receipt.Words.word;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Says in words what the receipt of a read proves. */
final class ReadWords {
  private ReadWords() {}

  static List<String> values(JsonNode proved, String where) {
    return proved
        .path("values")
        .valueStream()
        .map(
            value ->
                "At "
                    + where
                    + ", "
                    + quoted(value, "key")
                    + (value.has("absent")
                        ? " had no value."
                        : " had the value "
                            + value(value)
                            + ", written at height "
                            + value.path("writtenAt")
                            + "."))
        .toList();
  }

  /** Takes a listing or a count. */
  static List<String> listing(JsonNode proved, String where) {
    long count = proved.path("count").asLong(proved.path("names").size());
    boolean full = count == proved.path("limit").asLong(-1);
    String keys =
        count
            + (proved.path("recursive").asBoolean() ? " descendant(s)" : " child(ren)")
            + bounds(proved);
    String said =
        proved.has("count")
            ? " had " + (full ? "at least " : "exactly ") + keys
            : full
                ? " had as its "
                    + (proved.has("reverse") ? "last " : "first ")
                    + keys
                    + " those that the receipt lists"
                : " had exactly the " + keys + " that the receipt lists";
    return Stream.concat(
            Stream.of("At " + where + ", " + subject(proved) + said + "."),
            values(proved, where).stream())
        .toList();
  }

  static List<String> history(JsonNode proved, String where) {
    JsonNode changes = proved.path("changes");
    boolean full = changes.size() == proved.path("limit").asLong(-1);
    boolean moved =
        proved.has("earlier")
            && proved.at("/earlier/shard").asInt() != Shard.numberOf(proved.path("chain").asText());
    String start =
        full
            ? ""
            : moved
                ? " since it came from shard "
                    + proved.at("/earlier/shard")
                    + ", which it left at height "
                    + proved.at("/earlier/height")
                : !proved.has("earlier")
                    ? " in all"
                    : proved.has("since")
                        ? " from " + Json.time(proved, "since") + " on"
                        : " from height " + proved.path("fromHeight") + " on";
    List<String> words =
        new ArrayList<>(
            List.of(
                "Up to "
                    + (proved.has("beforePosition")
                        ? "change " + proved.path("beforePosition") + ", not included, of "
                        : "")
                    + where
                    + ", "
                    + subject(proved)
                    + (proved.path("recursive").asBoolean() ? " and the keys beneath it" : "")
                    + (full
                        ? " had as the last " + changes.size() + " change(s) those"
                        : " had exactly the " + changes.size() + " change(s)" + start)
                    + " that follow, newest first."));
    changes.forEach(
        change ->
            words.add(
                "At height "
                    + change.path("height")
                    + ", dated "
                    + Json.time(change, "time")
                    + ", "
                    + (change.hasNonNull("signer")
                        ? "the key " + word(change, "signer")
                        : "an unsigned transaction")
                    + " "
                    + Words.change(change)
                    + "."));
    return words;
  }

  private static String subject(JsonNode proved) {
    return (proved.path("key").asText().equals("/")
                && Shard.numberOf(proved.path("chain").asText()) != 0
            ? "that shard's part of "
            : "")
        + quoted(proved, "key");
  }

  private static String bounds(JsonNode proved) {
    boolean reverse = proved.has("reverse");
    String bounds =
        Stream.of(
                Map.entry("from", "from the name %s on"),
                Map.entry("to", "below the name %s"),
                Map.entry("after", reverse ? "before the key %s" : "after the key %s"),
                Map.entry("through", reverse ? "down to the key %s" : "up to the key %s"))
            .filter(bound -> proved.has(bound.getKey()))
            .map(bound -> bound.getValue().formatted(quoted(proved, bound.getKey())))
            .collect(joining(" and "));
    return bounds.isEmpty() ? "" : " (" + bounds + ")";
  }
}
