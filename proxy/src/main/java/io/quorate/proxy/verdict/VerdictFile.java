package io.quorate.proxy.verdict;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.files.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A verdict as it travels: its findings, and the evidence from which they must follow. Until {@link
 * #verify}, it is only somebody's word.
 */
public record VerdictFile(JsonNode summary, Bytes evidence) {
  private static final String FORMAT = "quorate-verdict";
  private static final int VERSION = 1;

  public static VerdictFile of(Verdict verdict) {
    return new VerdictFile(verdict.summary(), EvidenceCodec.encode(verdict.evidence()));
  }

  public static VerdictFile read(Path file) {
    return Json.read(file, "verdict", Limits.VERDICT_BYTES, VerdictFile::parse);
  }

  /** Takes the JSON apart. Throws {@link VerificationException} if its evidence was changed. */
  static VerdictFile parse(JsonNode json) {
    if (!(json instanceof ObjectNode object) || !json.path("format").asText().equals(FORMAT)) {
      throw new InputException("Its 'format' is not %s.", FORMAT);
    }
    Json.checkVersion(json, VERSION);
    Bytes evidence = Json.base64(json, "evidence");
    if (!Hash.of(evidence).toString().equals(json.path("digest").asText())
        || !evidence.base64().equals(json.path("evidence").asText())) {
      throw new VerificationException(
          Rule.VERDICT_FOLLOWS, "The verdict's evidence does not have the digest that it states.");
    }
    return new VerdictFile(
        object.without(List.of("format", "version", "digest", "evidence")), evidence);
  }

  /** Returns the digest by which a new chain's genesis names this verdict. */
  public Hash digest() {
    return Hash.of(evidence);
  }

  /** Returns the chain that the evidence says it is about. */
  public String chainId() {
    return Verdict.chainOf(EvidenceCodec.decode(evidence));
  }

  /**
   * Reaches the verdict again, and throws {@link VerificationException} unless it is the one
   * stated.
   */
  public Verdict verify(Trust trust) {
    Verdict verdict = Verdict.reach(trust, EvidenceCodec.decode(evidence), anyone -> true);
    JsonNode reached = Json.parse(verdict.summary().toString().getBytes(UTF_8));
    JsonNode stated = Json.parse(summary.toString().getBytes(UTF_8));
    Stream.of(reached, stated)
        .flatMap(JsonNode::propertyStream)
        .map(Map.Entry::getKey)
        .filter(field -> !reached.path(field).equals(stated.path(field)))
        .findFirst()
        .ifPresent(
            field -> {
              throw new VerificationException(
                  Rule.VERDICT_FOLLOWS,
                  "The verdict's %s does not follow from its evidence, which gives: %s",
                  Printable.quoted(Bytes.utf8(field)),
                  reached.has(field) ? Printable.brief(reached.path(field).toString()) : "nothing");
            });
    return verdict;
  }

  public void writeTo(OutputStream out) throws IOException {
    ObjectNode json = Json.object().put("format", FORMAT).put("version", VERSION);
    json.setAll((ObjectNode) summary);
    Json.write(json.put("digest", digest().toString()).put("evidence", evidence.toArray()), out);
  }
}
