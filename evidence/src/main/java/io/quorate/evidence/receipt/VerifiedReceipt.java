package io.quorate.evidence.receipt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** A receipt that has been checked, and what it proves. */
public final class VerifiedReceipt {
  private final ObjectNode statement;
  private final boolean withVerdict;

  private VerifiedReceipt(ObjectNode statement, boolean withVerdict) {
    this.statement = statement;
    this.withVerdict = withVerdict;
  }

  /**
   * Checks a receipt, or a gateway's answer with one inside. It asks no node and no clock.
   *
   * @param anchors gives what is trusted of a chain, as a receipt may be of several shards
   * @throws VerificationException if it does not prove what it states
   */
  public static VerifiedReceipt check(JsonNode file, Function<String, Receipts.Anchor> anchors) {
    Map<String, Receipts.Anchor> used = new HashMap<>();
    ObjectNode statement = Receipts.verify(file, chainId -> used.computeIfAbsent(chainId, anchors));
    return new VerifiedReceipt(
        statement,
        used.values().stream().anyMatch(anchor -> anchor.firstFalseHeader() != Long.MAX_VALUE));
  }

  /** Returns its fields, without the evidence. */
  public ObjectNode statement() {
    return statement;
  }

  /** Returns in words what it proves. */
  public List<String> proved() {
    return ReceiptWords.proved(statement);
  }

  /** Returns in words what that rests on. */
  public List<String> assumed() {
    return ReceiptWords.assumed(statement, withVerdict);
  }

  /**
   * Returns a key that it shows to be left holding a wanted value. A later step of a write may undo
   * an earlier one.
   */
  public Optional<KeyPath> keyHolding(Predicate<Bytes> wanted) {
    Set<KeyPath> holding = new LinkedHashSet<>();
    for (JsonNode item :
        Receipts.parts(statement)
            .flatMap(part -> part.path(part.has("values") ? "values" : "results").valueStream())
            .toList()) {
      if (item.has("deleted")) {
        KeyPath deleted = KeyPath.parse(item.path("deleted").asText());
        holding.removeIf(
            key ->
                item.path("recursive").asBoolean()
                    ? key.lineage().contains(deleted)
                    : key.equals(deleted));
      } else if (item.has("key")) {
        leave(item, wanted, holding);
      }
    }
    statement.path("written").forEach(write -> leave(write, wanted, holding));
    // Of a history, only each key's newest change stands.
    List<JsonNode> changes =
        new ArrayList<>(
            Receipts.parts(statement).flatMap(part -> part.path("changes").valueStream()).toList());
    Collections.reverse(changes);
    changes.forEach(change -> leave(change, wanted, holding));
    JsonNode job = statement.path("job");
    if (job.has("out")
        && !job.has("unwritten")
        && Json.value(job, "value").filter(wanted).isPresent()) {
      holding.add(KeyPath.parse(job.path("out").asText()));
    }
    return holding.stream().findFirst();
  }

  private static void leave(JsonNode write, Predicate<Bytes> wanted, Set<KeyPath> holding) {
    KeyPath key = KeyPath.parse(write.path("key").asText());
    holding.remove(key);
    Json.value(write, "value").filter(wanted).ifPresent(held -> holding.add(key));
  }
}
