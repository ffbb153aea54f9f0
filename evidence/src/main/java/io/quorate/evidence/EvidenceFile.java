package io.quorate.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A JSON file that states some findings, and holds the evidence from which they must follow. */
public record EvidenceFile(JsonNode summary, Bytes evidence) {
  /** A kind of such file. Its {@code format} field is "quorate-" and the name. */
  public record Form(String name, int version) {
    public boolean isOf(JsonNode json) {
      return json.path("format").asText().equals("quorate-" + name);
    }
  }

  /** Two programs may read a repeated field differently, so that is a forgery and not a typo. */
  public static JsonNode json(byte[] content) {
    try {
      return Json.parse(content);
    } catch (InputException e) {
      if (Json.hasDuplicateField(content)) {
        throw new VerificationException(
            Rule.WELL_FORMED, "The file states a field twice. %s", e.getMessage());
      }
      throw e;
    }
  }

  /**
   * Takes the JSON apart. An unknown version is an {@link InputException}, and changed evidence a
   * {@link VerificationException}.
   */
  public static EvidenceFile parse(JsonNode json, Form form) {
    if (!form.isOf(json)) {
      throw new InputException(
          "It is not a %s: its 'format' is not quorate-%s.", form.name(), form.name());
    }
    Json.checkVersion(json, form.version());
    if (!json.path("version").isInt()) {
      throw new InputException("The %s's version is not a number.", form.name());
    }
    Bytes evidence;
    try {
      evidence = Json.base64(json, "evidence");
    } catch (InputException e) {
      throw new VerificationException(
          Rule.FOLLOWS_FROM_EVIDENCE, "The %s's evidence is not base64.", form.name());
    }
    if (!Hash.of(evidence).toString().equals(json.path("digest").asText())
        || !evidence.base64().equals(json.path("evidence").asText())) {
      throw new VerificationException(
          Rule.FOLLOWS_FROM_EVIDENCE,
          "The %s's evidence does not have the digest that it states.",
          form.name());
    }
    ObjectNode summary = Json.object().setAll((ObjectNode) json);
    return new EvidenceFile(
        summary.without(List.of("format", "version", "digest", "evidence")), evidence);
  }

  /** Throws unless the file states exactly what was reached from its evidence. */
  public void checkStates(JsonNode findings, Form form) {
    // Through text, so that a number is the same whatever its Java type.
    JsonNode reached = Json.parse(findings.toString().getBytes(UTF_8));
    JsonNode stated = Json.parse(summary.toString().getBytes(UTF_8));
    Stream.of(reached, stated)
        .flatMap(JsonNode::propertyStream)
        .map(Map.Entry::getKey)
        .filter(field -> !reached.path(field).equals(stated.path(field)))
        .findFirst()
        .ifPresent(
            field -> {
              throw new VerificationException(
                  Rule.FOLLOWS_FROM_EVIDENCE,
                  "The %s's %s does not follow from its evidence, which gives: %s",
                  form.name(),
                  Printable.quoted(Bytes.utf8(field)),
                  reached.has(field)
                      ? Printable.brief(
                          reached.path(field).isTextual()
                              ? reached.path(field).asText()
                              : reached.path(field).toString())
                      : "nothing");
            });
  }

  public ObjectNode toJson(Form form) {
    ObjectNode json =
        Json.object().put("format", "quorate-" + form.name()).put("version", form.version());
    json.setAll((ObjectNode) summary);
    return json.put("digest", Hash.of(evidence).toString()).put("evidence", evidence.toArray());
  }
}
