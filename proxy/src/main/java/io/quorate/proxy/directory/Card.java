package io.quorate.proxy.directory;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.proxy.files.Json;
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
public record Card(
    PublicKey node, Instant issued, Duration valid, List<Fact> records, JsonNode signed) {
  public static final int MOST_RECORDS = 64;
  public static final int MOST_BYTES = 16_000;
  public static final Duration LONGEST = Duration.ofHours(1);
  private static final Format FORMAT = new Format("QDC", 1, "card");

  public Card {
    records = List.copyOf(records);
    Limits.check("The node", records.size(), "records", MOST_RECORDS);
    Limits.check("The node", Bytes.utf8(signed.toString()).size(), "bytes of records", MOST_BYTES);
    if (valid.isNegative() || valid.compareTo(LONGEST) > 0) {
      throw new InputException("Records are valid for up to an hour.");
    }
  }

  public static Card sign(List<Fact> records, Instant issued, Duration valid, SigningKey key) {
    ObjectNode body =
        Json.object().put("issued", issued.toString()).put("validSeconds", valid.toSeconds());
    body.putArray("records").addAll(records.stream().map(Fact::toJson).toList());
    return new Card(key.publicKey(), issued, valid, records, Signed.sign(FORMAT, body, key));
  }

  public static Card open(JsonNode json, Predicate<PublicKey> listed) {
    Signed signed = Signed.open(FORMAT, json, listed);
    return new Card(
        signed.signer(),
        Json.time(signed.body(), "issued"),
        Duration.ofSeconds(Json.number(signed.body(), "validSeconds")),
        Json.list(signed.body(), "records", Fact::of),
        json);
  }

  public Optional<String> value(String name) {
    return records.stream().filter(fact -> fact.name().equals(name)).map(Fact::value).findFirst();
  }

  public Set<String> topics() {
    return records.stream().flatMap(Fact::topics).collect(toSet());
  }

  /** Returns it as people and scripts are shown it. */
  public ObjectNode summary() {
    ObjectNode json = Json.object().put("key", node.toString()).put("issued", issued.toString());
    records.forEach(fact -> json.withObjectProperty("records").put(fact.name(), fact.value()));
    json.withObjectProperty("records");
    return json;
  }
}
