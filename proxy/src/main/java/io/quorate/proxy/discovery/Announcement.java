package io.quorate.proxy.discovery;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * All of one node's records, under its signature. Each card replaces the one before, so a record
 * that is not sent again is gone.
 *
 * @param valid how long it counts if no other follows
 */
public record Announcement(
    PublicKey node, Instant issued, Duration valid, List<NodeAttribute> records, JsonNode signed) {
  static final int MOST_RECORDS = 64;
  public static final int MOST_BYTES = 16_000;
  public static final Duration LONGEST = Duration.ofHours(1);
  private static final Format FORMAT = new Format("QDC", 1, "card");

  public Announcement {
    records = List.copyOf(records);
    Limits.check("The node", records.size(), "records", MOST_RECORDS);
    Limits.check("The node", Bytes.utf8(signed.toString()).size(), "bytes of records", MOST_BYTES);
    if (valid.isNegative() || valid.compareTo(LONGEST) > 0) {
      throw new InputException("Records are valid for up to an hour.");
    }
  }

  public static Announcement sign(
      List<NodeAttribute> records, Instant issued, Duration valid, SigningKey key) {
    ObjectNode body =
        Json.object().put("issued", issued.toString()).put("validSeconds", valid.toSeconds());
    body.putArray("records").addAll(records.stream().map(NodeAttribute::toJson).toList());
    return new Announcement(
        key.publicKey(), issued, valid, records, SignedJson.sign(FORMAT, body, key));
  }

  public static Announcement open(JsonNode json, Predicate<PublicKey> listed) {
    SignedJson signed = SignedJson.open(FORMAT, json, listed);
    return new Announcement(
        signed.signer(),
        Json.time(signed.body(), "issued"),
        Duration.ofSeconds(Json.number(signed.body(), "validSeconds")),
        Json.list(signed.body(), "records", NodeAttribute::of),
        json);
  }

  public Optional<String> value(String name) {
    return records.stream()
        .filter(attribute -> attribute.name().equals(name))
        .map(NodeAttribute::value)
        .findFirst();
  }

  public Set<String> topics() {
    return records.stream().flatMap(NodeAttribute::topics).collect(toSet());
  }

  /** Returns it as people and scripts are shown it. */
  public ObjectNode summary() {
    ObjectNode json = Json.object().put("key", node.toString()).put("issued", issued.toString());
    records.forEach(
        attribute -> json.withObjectProperty("records").put(attribute.name(), attribute.value()));
    json.withObjectProperty("records");
    return json;
  }
}
