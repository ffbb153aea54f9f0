package io.quorate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.tree.TreeClient;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One request, with what most routes need of it. */
record Exchange(Context http, TreeClient client, TreeConnection connection, Access access) {
  /** Returns the tree, or the one shard of it that the request names. */
  TreeClient tree() {
    return number("shard")
        .map(shard -> client.only((int) Math.max(-1, Math.min(shard, Integer.MAX_VALUE))))
        .orElse(client);
  }

  ChainClient chain() {
    return tree().main();
  }

  String text(String name) {
    return requireNonNullElse(http.queryParam(name), "");
  }

  Optional<String> given(String name) {
    return Optional.ofNullable(http.queryParam(name));
  }

  KeyPath key(String name) {
    return KeyPath.parse(requireNonNullElse(http.queryParam(name), "/"));
  }

  boolean flag(String name) {
    return switch (requireNonNullElse(http.queryParam(name), "false").toLowerCase(Locale.ROOT)) {
      case "true", "1", "" -> true;
      case "false", "0" -> false;
      default -> throw new InputException("%s must be true or false.", name);
    };
  }

  Optional<Long> number(String name) {
    return given(name).map(given -> Json.number(Json.object().put(name, given), name));
  }

  int limit(int usual, int most) {
    long limit = number("limit").orElse((long) usual);
    if (limit < 1 || limit > most) {
      throw new InputException("limit must be from 1 to %,d.", most);
    }
    return (int) limit;
  }

  JsonNode body(int limit) throws IOException {
    return Json.parse(bytes(limit));
  }

  /**
   * As {@link #body}, for one whose values may be JSON, and must keep their numbers as they are.
   */
  JsonNode bodyWithValues(int limit) throws IOException {
    return Json.parseExactly(bytes(limit));
  }

  byte[] bytes(int limit) throws IOException {
    byte[] body =
        http.req().getContentLengthLong() > limit
            ? null
            : http.bodyInputStream().readNBytes(limit + 1);
    if (body == null || body.length > limit) {
      throw new HttpResponseException(
          413,
          String.format(
              Locale.ROOT, "The body has more than %,d bytes, which is the limit.", limit));
    }
    return body;
  }

  /** Gives a command the request id that the request names, if it names one. */
  Command named(Command command) {
    String requestId = http.header("Idempotency-Key");
    if (requestId != null && !requestId.matches("[ -~]*")) {
      throw new InputException("An Idempotency-Key must be ASCII.");
    }
    return requestId == null ? command : command.withRequestId(requestId);
  }

  /** Returns the state that the request asks for. */
  ReadConsistency consistency() {
    List<ReadConsistency> asked =
        Stream.of(
                number("height").map(ReadConsistency::at),
                given("at").map(Moment.Time::parse).map(Moment::consistency),
                given("until").map(Moment::parse).map(Moment::consistency),
                Optional.of(ReadConsistency.LINEARIZABLE).filter(chosen -> flag("linearizable")),
                Optional.of(ReadConsistency.STALE).filter(chosen -> flag("stale")))
            .flatMap(Optional::stream)
            .toList();
    if (asked.size() > 1) {
      throw new InputException(
          "Give only one of height, at, until, stale and linearizable, as each of them chooses the"
              + " state.");
    }
    ReadConsistency chosen = asked.isEmpty() ? ReadConsistency.NEWEST : asked.get(0);
    return flag("receipt") ? chosen.forReceipt() : chosen;
  }

  @CanIgnoreReturnValue
  ObjectNode withReceipt(ObjectNode answer, Supplier<JsonNode> receipt) {
    return flag("receipt") ? answer.set("receipt", receipt.get()) : answer;
  }

  void reply(JsonNode answer) {
    reply(http, 200, answer);
  }

  void refuse(int status, ObjectNode proved, String why) {
    reply(http, status, proved.put("error", why));
  }

  static void reply(Context http, int status, JsonNode answer) {
    http.status(status).contentType("application/json").result((answer + "\n").getBytes(UTF_8));
  }
}
