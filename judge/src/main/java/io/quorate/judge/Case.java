package io.quorate.judge;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import java.util.stream.Stream;

/**
 * One dispute on the docket.
 *
 * @param summary the findings of its verdict as it now stands
 */
record Case(
    long id,
    boolean open,
    String openedAt,
    String updatedAt,
    long evidenceBytes,
    JsonNode summary) {
  ObjectNode toJson() {
    ObjectNode json =
        Json.object().put("id", Long.toString(id)).put("status", open ? "open" : "closed");
    json.setAll((ObjectNode) summary);
    return json.put(
            "finding", VerdictKind.of(summary.path("kind").asText()).orElseThrow().finding())
        .put("openedAt", openedAt)
        .put("updatedAt", updatedAt)
        .put("evidenceBytes", evidenceBytes);
  }

  /** Whether an operator who knows the earlier state should hear of this one. */
  boolean isNewsAfter(Case earlier) {
    return open != earlier.open
        || Stream.of("kind", "convicted")
            .anyMatch(field -> !summary.path(field).equals(earlier.summary.path(field)));
  }

  String headline() {
    String convicted =
        summary.path("convicted").valueStream().map(JsonNode::asText).collect(joining(", "));
    return "Case "
        + id
        + " is "
        + (open ? "open" : "closed")
        + ": "
        + summary.path("kind").asText()
        + " at height "
        + summary.path("height")
        + " of "
        + Printable.brief(summary.path("chain").asText())
        + ". Convicted: "
        + (convicted.isEmpty() ? "nobody" : convicted)
        + ".";
  }
}
