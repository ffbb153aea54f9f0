package io.quorate.discovery;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.Environment;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.discovery.SearchTerm;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The JSON that aggregators send each other. All that comes in is bounded here. */
final class AggregatorMessages {
  private AggregatorMessages() {}

  static ObjectNode of(Search.Progress progress) {
    ObjectNode json =
        Json.object().put("wanted", progress.wanted()).put("expired", progress.expired());
    progress.visited().forEach(json.putArray("visited")::add);
    progress.missed().forEach(json.putArray("missed")::add);
    return json;
  }

  /** A reply that tells no progress throws, and counts as silence. */
  static Search.Progress progress(JsonNode json) {
    return new Search.Progress(
        groups(json, "visited"),
        groups(json, "missed"),
        (int) within(json, "wanted", DiscoveryClient.MOST_RESULTS),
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

  static List<SearchTerm> terms(JsonNode query) {
    return SearchTerm.parse(Json.list(query, "terms", JsonNode::asText));
  }

  static Deadline deadline(JsonNode query) {
    return Environment.SYSTEM.deadline(
        Duration.ofMillis(within(query, "millis", DiscoveryClient.LONGEST_SEARCH.toMillis())));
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
    Limits.check("The query", names.size(), "groups", Topology.MOST_GROUPS);
    names.forEach(Topology::checkName);
    return Set.copyOf(names);
  }
}
