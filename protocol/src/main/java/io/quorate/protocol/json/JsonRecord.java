package io.quorate.protocol.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A value that is a JSON object. Its numbers are kept as they are written, so 1.50 stays 1.50. */
public final class JsonRecord {
  private JsonRecord() {}

  /** Returns the text of each field, in order, or empty if the value is not a JSON object. */
  public static Optional<Map<String, String>> fields(Bytes value) {
    JsonNode json;
    try {
      json = value.isUtf8() ? Json.parseExactly(value.toArray()) : MissingNode.getInstance();
    } catch (InputException notJson) {
      return Optional.empty();
    }
    Map<String, String> fields = new LinkedHashMap<>();
    json.propertyStream().forEach(field -> fields.put(field.getKey(), text(field.getValue())));
    return Optional.of(fields).filter(all -> json.isObject());
  }

  public static Optional<String> field(Bytes value, String name) {
    return fields(value).map(fields -> fields.get(name));
  }

  /** Returns a string as it is, and anything else as JSON. */
  public static String text(JsonNode json) {
    return json.isTextual() ? json.textValue() : json.toString();
  }
}
