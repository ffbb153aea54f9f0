package io.quorate.proxy.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.json.JsonRecord;
import io.quorate.protocol.key.KeyPath;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * JSON Lines: objects with {@code key}, and {@code value} or {@code valueBase64}. An array of them
 * is read too.
 */
final class JsonRows {
  private static final JsonFactory FACTORY =
      JsonFactory.builder().streamReadConstraints(RowFormat.CONSTRAINTS).build();
  private static final Set<String> FIELDS = Set.of("key", "value", "valuebase64");

  private JsonRows() {}

  static void read(Path file, KeyPath under, Consumer<Row> each) throws IOException {
    try (JsonParser parser = FACTORY.createParser(Files.newInputStream(file))) {
      for (Row row = next(parser, under); row != null; row = next(parser, under)) {
        each.accept(row);
      }
    }
  }

  static RowFormat.Sink sink(OutputStream out) {
    return new RowFormat.Sink() {
      @Override
      public void write(Row row) throws IOException {
        out.write(
            (Json.putValue(Json.object().put("key", row.writtenKey()), "value", row.value()) + "\n")
                .getBytes(UTF_8));
      }

      @Override
      public void flush() throws IOException {
        out.flush();
      }
    };
  }

  private static @Nullable Row next(JsonParser parser, KeyPath under) throws IOException {
    try {
      JsonToken token = parser.nextToken();
      while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
        token = parser.nextToken();
      }
      if (token == null) {
        return null;
      }
      Map<String, String> fields = token == JsonToken.START_OBJECT ? fields(parser) : Map.of();
      String key = fields.get("key");
      String text = fields.get("value");
      if (key == null || fields.size() != 2) {
        throw new InputException(
            "A row is an object with \"key\", and either \"value\" or \"valueBase64\".");
      }
      return Row.of(
          under,
          key,
          text != null
              ? Row.text(text)
              : Json.base64(
                  Json.object().put("valueBase64", fields.get("valuebase64")), "valueBase64"));
    } catch (JsonProcessingException | CharConversionException | InputException e) {
      throw RowFormat.at(parser.currentLocation().getLineNr(), e);
    }
  }

  /** A number is kept as it is written, so 1.50 stays 1.50. */
  private static Map<String, String> fields(JsonParser parser) throws IOException {
    Map<String, String> fields = new HashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      JsonToken value = parser.nextToken();
      String field = name.strip().toLowerCase(Locale.ROOT);
      if (!FIELDS.contains(field)) {
        throw new InputException(
            "The field %s would be lost. A row has only \"key\" and \"value\".",
            Printable.brief(name));
      }
      if (value == JsonToken.VALUE_NULL || (value.isStructStart() && !field.equals("value"))) {
        throw new InputException(
            "%s must be text or a number, or for a value also an object or a list.",
            Printable.brief(name));
      }
      if (fields.put(field, JsonRecord.text(Json.exactly(parser))) != null) {
        throw new InputException("The field %s is there twice.", Printable.brief(name));
      }
    }
    return fields;
  }
}
