package io.quorate.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.javalin.http.Context;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;

/**
 * The OpenAPI file. What it does not list is refused, as a misspelt condition must not be dropped
 * in silence.
 */
final class Contract {
  private static final JsonNode SPEC = Json.parse(resource("openapi.json"));

  private Contract() {}

  static byte[] resource(String name) {
    try (InputStream in = requireNonNull(Contract.class.getResourceAsStream("/" + name), name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns what the file says of a route, which must be in it. */
  static JsonNode operation(String method, String path) {
    return SPEC.path("paths").required(path).required(method.toLowerCase(Locale.ROOT));
  }

  static void checkQuery(JsonNode operation, Context request) {
    Map<String, JsonNode> known =
        operation
            .path("parameters")
            .valueStream()
            .filter(parameter -> parameter.path("in").asText().equals("query"))
            .collect(toMap(parameter -> parameter.path("name").asText(), parameter -> parameter));
    request
        .queryParamMap()
        .forEach(
            (name, values) -> {
              if (!known.containsKey(name)) {
                throw new InputException(
                    "There is no parameter %s here. %s.",
                    Printable.brief(name),
                    known.isEmpty()
                        ? "This route takes none"
                        : "There are: " + String.join(", ", new TreeSet<>(known.keySet())));
              }
              if ((values.size() != 1
                      && !known.get(name).at("/schema/type").asText().equals("array"))
                  || values.stream().anyMatch(value -> value.contains("\uFFFD"))) {
                throw new InputException(
                    "Give the parameter %s once, in percent-encoded UTF-8.", name);
              }
            });
    known.forEach(
        (name, parameter) -> {
          if (parameter.path("required").asBoolean() && request.queryParam(name) == null) {
            throw new InputException("The parameter %s is missing.", name);
          }
        });
  }

  /** Returns the JSON if it is an object with no other fields than the schema's. */
  static JsonNode checked(JsonNode json, String schema) {
    JsonNode known = SPEC.at("/components/schemas").required(schema).path("properties");
    if (!json.isObject()) {
      throw new InputException("A %s must be a JSON object.", schema);
    }
    json.fieldNames()
        .forEachRemaining(
            field -> {
              if (!known.has(field)) {
                throw new InputException(
                    "A %s has no field %s. It has: %s.",
                    schema,
                    Printable.brief(field),
                    known.propertyStream().map(Map.Entry::getKey).collect(joining(", ")));
              }
            });
    return json;
  }
}
