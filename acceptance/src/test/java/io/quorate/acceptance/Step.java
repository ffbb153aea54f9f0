package io.quorate.acceptance;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.json.Json;
import java.util.Optional;

/**
 * One request of a campaign that took effect or got an answer.
 *
 * @param began by the monotonic clock
 * @param settledLate whether its caller learned the outcome only afterwards, by its id
 */
record Step(
    int client,
    Kind kind,
    String key,
    String expected,
    String value,
    String result,
    long height,
    long began,
    long ended,
    boolean settledLate) {
  enum Kind {
    STALE_READ,
    READ,
    WRITE,
    SWAP,
    INCREMENT
  }

  /** Returns the value that it left, if it wrote one. */
  Optional<String> written() {
    return switch (kind) {
      case STALE_READ, READ -> Optional.empty();
      case WRITE -> Optional.of(value);
      case SWAP -> Optional.of(value).filter(unused -> result.equals("true"));
      case INCREMENT -> Optional.of(Long.toString(Long.parseLong(result) + 1));
    };
  }

  JsonNode toJson() {
    return Json.object()
        .put("client", client)
        .put("kind", kind.name())
        .put("key", key)
        .put("expected", expected)
        .put("value", value)
        .put("result", result)
        .put("height", height)
        .put("began", began)
        .put("ended", ended);
  }
}
