package io.quorate.protocol.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.tx.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads and writes JSON. A field that is not what it must be is an {@link InputException} that
 * names it.
 */
public final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxStringLength(Limits.VERDICT_BYTES)
                          .maxTokenCount(2_000_000)
                          .build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static JsonNode parse(byte[] json) {
    return reading(() -> MAPPER.readTree(json));
  }

  /** As {@link #parse}, but keeps each number only as the text that it was written with. */
  public static JsonNode parseExactly(byte[] json) {
    return reading(
        () -> {
          try (JsonParser parser = MAPPER.createParser(json)) {
            JsonNode read =
                parser.nextToken() == null ? MissingNode.getInstance() : exactly(parser);
            if (parser.nextToken() != null) {
              throw new JsonParseException(parser, "More follows after its end.");
            }
            return read;
          }
        });
  }

  /**
   * Reads the value at which a parser stands, as {@link #parseExactly} does. The parser limits its
   * depth.
   */
  public static JsonNode exactly(JsonParser parser) throws IOException {
    JsonNodeFactory nodes = MAPPER.getNodeFactory();
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        ObjectNode object = object();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
          parser.nextToken();
          if (object.replace(name, exactly(parser)) != null) {
            throw new InputException("The field %s is there twice.", Printable.brief(name));
          }
        }
        yield object;
      }
      case START_ARRAY -> {
        ArrayNode array = nodes.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(exactly(parser));
        }
        yield array;
      }
      case VALUE_STRING -> nodes.textNode(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> nodes.booleanNode(parser.getBooleanValue());
      case VALUE_NULL -> nodes.nullNode();
      default -> nodes.rawValueNode(new RawValue(parser.getText()));
    };
  }

  private interface Reading {
    JsonNode read() throws IOException;
  }

  private static JsonNode reading(Reading source) {
    try {
      return source.read();
    } catch (JsonProcessingException e) {
      throw new InputException(
          "It is not valid JSON%s. %s",
          e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr(),
          SyntaxErrors.describe(e));
    } catch (IOException e) {
      throw new InputException("It is not JSON text. Save it as UTF-8.");
    }
  }

  /** Whether these bytes would be JSON, but for a field that they have twice. */
  public static boolean hasDuplicateField(byte[] json) {
    try (JsonParser parser = MAPPER.createParser(json)) {
      parser.disable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION).nextToken();
      return parser.skipChildren().currentToken() == JsonToken.END_OBJECT
          && parser.nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }

  /** Writes indented JSON and a newline, without a copy in memory. Bytes become base64. */
  public static void write(JsonNode json, OutputStream out) throws IOException {
    MAPPER
        .writerWithDefaultPrettyPrinter()
        .without(com.fasterxml.jackson.core.JsonGenerator.Feature.AUTO_CLOSE_TARGET)
        .writeValue(out, json);
    out.write('\n');
  }

  /**
   * JSON has no bytes, so a value that is not UTF-8 goes in base64, under the field's name with
   * "Base64" added.
   */
  @CanIgnoreReturnValue
  public static ObjectNode putValue(ObjectNode json, String field, Bytes value) {
    return value.isUtf8()
        ? json.put(field, value.text())
        : json.put(field + "Base64", value.base64());
  }

  /** Reads what {@link #putValue} writes. */
  public static Optional<Bytes> value(JsonNode json, String field) {
    if (json.has(field) && json.has(field + "Base64")) {
      throw new InputException("Give '%s' or '%sBase64', not both.", field, field);
    }
    if (json.has(field + "Base64")) {
      text(json, field + "Base64");
      return Optional.of(base64(json, field + "Base64"));
    }
    Optional<String> text = json.has(field) ? Optional.of(text(json, field)) : Optional.empty();
    if (text.filter(given -> !Bytes.utf8(given).text().equals(given)).isPresent()) {
      throw new InputException("'%s' is not valid Unicode.", field);
    }
    return text.map(Bytes::utf8);
  }

  /** Refuses a format that this release does not know. */
  public static void checkVersion(JsonNode json, int known) {
    long version = number(json, "version");
    if (version != known) {
      throw new InputException(
          "It has version %d, and this release knows only version %d. Upgrade Quorate.",
          version, known);
    }
  }

  /** Refuses a field that is not known, as one that is misspelt must not be dropped in silence. */
  public static void checkFields(JsonNode json, String owner, Set<String> known) {
    json.propertyStream()
        .map(Map.Entry::getKey)
        .filter(field -> !known.contains(field))
        .findFirst()
        .ifPresent(
            field -> {
              throw new InputException(
                  "%s cannot have the field %s.", owner, Printable.brief(field));
            });
  }

  @CanIgnoreReturnValue
  public static String text(JsonNode json, String field) {
    if (!json.path(field).isTextual()) {
      throw new InputException("'%s' must be text.", field);
    }
    return json.path(field).textValue();
  }

  public static boolean flag(JsonNode json, String field) {
    if (json.has(field) && !json.path(field).isBoolean()) {
      throw new InputException("'%s' must be true or false.", field);
    }
    return json.path(field).booleanValue();
  }

  /** Reads a whole number, which the engine writes as text if it has 64 bits. */
  public static long number(JsonNode json, String field) {
    return convert(json.path(field).asText(), field, "a whole number", Long::parseLong);
  }

  public static long number(JsonNode json, String field, long ifMissing) {
    return json.hasNonNull(field) ? number(json, field) : ifMissing;
  }

  public static Instant time(JsonNode json, String field) {
    return convert(text(json, field), field, "a time", Instant::parse);
  }

  /** Reads bytes. The engine leaves empty ones out, or writes null. */
  public static Bytes hex(JsonNode json, String field) {
    return convert(json.path(field).asText(""), field, "hex", Bytes::fromHex);
  }

  public static Bytes base64(JsonNode json, String field) {
    return base64Value(json.path(field), field);
  }

  public static Bytes base64Value(JsonNode value, String name) {
    return convert(
        value.asText(""), name, "base64", text -> Bytes.of(Base64.getDecoder().decode(text)));
  }

  public static <T> List<T> list(JsonNode json, String field, Function<JsonNode, T> reader) {
    if (json.hasNonNull(field) && !json.path(field).isArray()) {
      throw new InputException("'%s' must be a list.", field);
    }
    return json.path(field).valueStream().map(reader).toList();
  }

  private static <T> T convert(String text, String field, String what, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new InputException("'%s' must be %s.", field, what);
    }
  }

  /**
   * Adds the user functions that a command called, its fuel and what they wrote, if it called any.
   */
  public static void putFunctions(ObjectNode json, Outcome outcome) {
    for (Outcome.Called called : outcome.functions()) {
      json.put("fuel", outcome.fuel())
          .withArrayProperty("functions")
          .addObject()
          .put("name", called.name())
          .put("hash", called.code().toString());
    }
    outcome
        .writes()
        .ifPresent(
            writes -> {
              ArrayNode all = json.putArray("written");
              writes.forEach(
                  write ->
                      putChanged(
                          all.addObject().put("key", write.key().toString()), write.value()));
            });
  }

  /** Adds a key's new value, or that it was deleted. */
  @CanIgnoreReturnValue
  public static ObjectNode putChanged(ObjectNode json, Optional<Bytes> value) {
    return value.isPresent() ? putValue(json, "value", value.get()) : json.put("deleted", true);
  }
}
