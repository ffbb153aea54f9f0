package io.quorate.discovery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.discovery.Announcement;
import io.quorate.proxy.discovery.NodeAttribute;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a node's agent publishes, and to whom.
 *
 * @param endpoint where clients reach the node's RPC
 * @param valid how long its records outlast it
 */
public record AgentSettings(
    List<NodeAddress> aggregators, NodeAddress endpoint, Duration valid, List<Own> records) {
  public static final Duration USUAL_VALIDITY = Duration.ofSeconds(15);
  private static final Duration LEAST_VALIDITY = Duration.ofSeconds(5);
  private static final int MOST_RECORDS = 32;
  private static final int VERSION = 1;

  /**
   * A user's record.
   *
   * @param file where its value is read from at its refresh rate, if it is not static
   */
  public record Own(NodeAttribute attribute, @Nullable Path file) {}

  public AgentSettings {
    aggregators = List.copyOf(aggregators);
    records = List.copyOf(records);
    if (valid.compareTo(LEAST_VALIDITY) < 0 || valid.compareTo(Announcement.LONGEST) > 0) {
      throw new InputException("Records are valid for 5 s to an hour.");
    }
    Limits.check("The node", records.size(), "records of your own", MOST_RECORDS);
    Limits.check(
        "The node",
        records.stream()
            .mapToLong(
                own ->
                    own.attribute().toJson().toString().length()
                        + (own.file() == null ? 0 : Limits.NAME_BYTES))
            .sum(),
        "characters in records of your own",
        Announcement.MOST_BYTES / 4);
    Set<String> names = new HashSet<>(Providers.NAMES);
    records.stream()
        .map(own -> own.attribute().name())
        .filter(name -> !names.add(name))
        .findFirst()
        .ifPresent(
            name -> {
              throw new InputException(
                  "The node publishes a record named %s already. Choose another name.", name);
            });
  }

  public static AgentSettings read(Path file) {
    return JsonFile.read(
        file,
        "agent's settings",
        json -> {
          Json.checkVersion(json, VERSION);
          Json.checkFields(
              json, "It", Set.of("version", "aggregators", "endpoint", "validSeconds", "records"));
          return new AgentSettings(
              Json.list(json, "aggregators", address -> NodeAddress.parse(address.asText())),
              NodeAddress.parse(Json.text(json, "endpoint")),
              Duration.ofSeconds(Json.number(json, "validSeconds", USUAL_VALIDITY.toSeconds())),
              Json.list(json, "records", AgentSettings::own));
        });
  }

  public void write(Path file) {
    ObjectNode json =
        Json.object()
            .put("version", VERSION)
            .put("endpoint", endpoint.toString())
            .put("validSeconds", valid.toSeconds());
    aggregators.stream().map(NodeAddress::toString).forEach(json.putArray("aggregators")::add);
    json.putArray("records")
        .addAll(
            records.stream()
                .map(
                    own ->
                        own.file() == null
                            ? own.attribute().toJson()
                            : own.attribute()
                                .toJson()
                                .put("file", own.file().toString())
                                .<ObjectNode>without("value"))
                .toList());
    Disk.write(file, json);
  }

  /** Returns these with a record in place of any of its name, or without that name. */
  public AgentSettings with(String name, @Nullable Own record) {
    return new AgentSettings(
        aggregators,
        endpoint,
        valid,
        Stream.concat(
                records.stream().filter(own -> !own.attribute().name().equals(name)),
                Stream.ofNullable(record))
            .toList());
  }

  private static Own own(JsonNode json) {
    Json.checkFields(
        json, "A record", Set.of("name", "value", "file", "keywords", "refreshSeconds"));
    return json.has("file")
        ? new Own(
            NodeAttribute.of(json.<ObjectNode>deepCopy().put("value", "")),
            Path.of(Json.text(json, "file")))
        : new Own(NodeAttribute.of(json), null);
  }
}
