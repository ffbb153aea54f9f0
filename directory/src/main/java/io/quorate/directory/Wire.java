package io.quorate.directory;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.proxy.directory.DirectoryClient;
import io.quorate.proxy.directory.Term;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.rpc.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The JSON that aggregators send each other. All that comes in is bounded here. */
final class Wire {
  private Wire() {}

  static ObjectNode of(Search.Trail trail) {
    ObjectNode json = Json.object().put("wanted", trail.wanted()).put("expired", trail.expired());
    trail.visited().forEach(json.putArray("visited")::add);
    trail.missed().forEach(json.putArray("missed")::add);
    return json;
  }

  /** A reply that is no trail throws, and counts as silence. */
  static Search.Trail trail(JsonNode json) {
    return new Search.Trail(
        groups(json, "visited"),
        groups(json, "missed"),
        (int) within(json, "wanted", DirectoryClient.MOST_RESULTS),
        Json.flag(json, "expired"));
  }

  static ObjectNode of(RoutingIndex.Row row) {
    ObjectNode json = Json.object();
    row.counts().forEach((topic, counts) -> counts.forEach(json.putArray(topic)::add));
    return json;
  }

  static RoutingIndex.Row row(JsonNode json) {
    Limits.check("The index", json.size(), "topics", RoutingIndex.MOST_TOPICS);
    return new RoutingIndex.Row(
        json.propertyStream()
            .collect(
                toMap(
                    Map.Entry::getKey,
                    topic -> {
                      Limits.check("A topic", topic.getKey().length(), "characters", 129);
                      return IntStream.range(0, RoutingIndex.HORIZON)
                          .mapToObj(
                              hop ->
                                  Math.max(
                                      0,
                                      Math.min(
                                          topic.getValue().path(hop).asLong(),
                                          RoutingIndex.MOST_COUNTED)))
                          .toList();
                    })));
  }

  static List<Term> terms(JsonNode query) {
    return Term.parse(Json.list(query, "terms", JsonNode::asText));
  }

  static Deadline deadline(JsonNode query) {
    return Deadline.in(
        Duration.ofMillis(within(query, "millis", DirectoryClient.LONGEST_SEARCH.toMillis())));
  }

  static long within(JsonNode json, String field, long most) {
    long number = Json.number(json, field);
    if (number < 0 || number > most) {
      throw new InputException("'%s' must be from 0 to %,d.", field, most);
    }
    return number;
  }

  private static Set<String> groups(JsonNode json, String field) {
    List<String> names = Json.list(json, field, JsonNode::asText);
    Limits.check("The query", names.size(), "groups", Network.MOST_GROUPS);
    names.forEach(Network::checkName);
    return Set.copyOf(names);
  }
}
