package io.quorate.evidence.receipt;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import java.util.function.UnaryOperator;

/**
 * Shows a receipt's fields. Users' text is always in quotes, so that none of it can pass for our
 * words.
 */
final class Words {
  private static final int SHOWN_CHARACTERS = 200;

  private Words() {}

  static String value(JsonNode json) {
    return json.has("value")
        ? shortened(json.path("value").asText(), text -> Printable.quoted(Bytes.utf8(text)))
        : "(" + Json.base64(json, "valueBase64").size() + " bytes that are not text)";
  }

  /** Says what was done to a key, as in: set "a" to "1". */
  static String change(JsonNode json) {
    return json.has("deleted")
        ? "deleted " + quoted(json, "key")
        : "set " + quoted(json, "key") + " to " + value(json);
  }

  static String shortened(String text, UnaryOperator<String> show) {
    int length = text.codePointCount(0, text.length());
    return length <= SHOWN_CHARACTERS
        ? show.apply(text)
        : show.apply(text.substring(0, text.offsetByCodePoints(0, SHOWN_CHARACTERS)))
            + "... ("
            + length
            + " characters in all, which the receipt has)";
  }

  /** A key is never cut short, as two could then look alike. */
  static String quoted(JsonNode json, String field) {
    return Printable.quoted(Bytes.utf8(json.path(field).asText()));
  }

  static String word(JsonNode json, String field) {
    return Printable.word(json.path(field).asText());
  }
}
