package io.quorate.discovery;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The groups that one aggregator knows. It may be the whole directory, or only its own and the
 * neighbours.
 */
public record Topology(List<Group> groups) {
  static final int MOST_GROUPS = 2_000;
  private static final int MOST_NEIGHBOURS = 32;
  private static final int MOST_AGGREGATORS = 8;
  private static final int MOST_NODES = 2_000;
  private static final int VERSION = 1;

  /** An aggregator. */
  public record Peer(NodeAddress address, PublicKey key) {}

  /**
   * A super-peer: aggregators that stand in for each other, and the nodes that they serve.
   *
   * @param neighbours a link counts if either end names it
   */
  public record Group(
      String name, List<Peer> aggregators, List<PublicKey> nodes, List<String> neighbours) {
    public Group {
      aggregators = List.copyOf(aggregators);
      nodes = List.copyOf(nodes);
      neighbours = List.copyOf(neighbours);
      checkName(name);
      if (aggregators.isEmpty()) {
        throw new InputException("The group %s has no aggregator.", name);
      }
      Limits.check("The group " + name, aggregators.size(), "aggregators", MOST_AGGREGATORS);
      Limits.check("The group " + name, nodes.size(), "nodes", MOST_NODES);
    }
  }

  public Topology {
    groups = List.copyOf(groups);
    Limits.check("The network", groups.size(), "groups", MOST_GROUPS);
    Set<Object> seen = new HashSet<>();
    groups.stream()
        .flatMap(
            group ->
                Stream.concat(Stream.of(group.name()), group.aggregators().stream().map(Peer::key)))
        .filter(label -> !seen.add(label))
        .findFirst()
        .ifPresent(
            twice -> {
              throw new InputException("It lists %s twice.", twice);
            });
    groups.stream()
        .flatMap(group -> group.neighbours().stream())
        .filter(name -> !seen.contains(name))
        .findFirst()
        .ifPresent(
            name -> {
              throw new InputException(
                  "The neighbour %s is not among its groups.", Printable.brief(name));
            });
  }

  static void checkName(String name) {
    if (!name.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,31}")) {
      throw new InputException(
          "A group's name is up to 32 letters, digits, '.', '_' and '-', and begins with a letter"
              + " or digit, not %s.",
          Printable.brief(name));
    }
  }

  public static Topology read(Path file) {
    return JsonFile.read(
        file,
        "network file",
        json -> {
          Json.checkVersion(json, VERSION);
          return new Topology(
              Json.list(
                  json,
                  "groups",
                  group -> {
                    Json.checkFields(
                        group, "A group", Set.of("name", "aggregators", "nodes", "neighbours"));
                    return new Group(
                        Json.text(group, "name"),
                        Json.list(
                            group,
                            "aggregators",
                            peer ->
                                new Peer(
                                    NodeAddress.parse(Json.text(peer, "address")),
                                    PublicKey.parse(Json.text(peer, "key")))),
                        Json.list(group, "nodes", key -> PublicKey.parse(key.asText())),
                        Json.list(group, "neighbours", JsonNode::asText));
                  }));
        });
  }

  public void write(Path file) {
    ObjectNode json = Json.object().put("version", VERSION);
    for (Group group : groups) {
      ObjectNode one = json.withArrayProperty("groups").addObject().put("name", group.name());
      group
          .aggregators()
          .forEach(
              peer ->
                  one.withArrayProperty("aggregators")
                      .addObject()
                      .put("address", peer.address().toString())
                      .put("key", peer.key().toString()));
      group.nodes().stream().map(PublicKey::toString).forEach(one.putArray("nodes")::add);
      group.neighbours().forEach(one.putArray("neighbours")::add);
    }
    Disk.write(file, json);
  }

  public Optional<Peer> peer(PublicKey key) {
    return groups.stream()
        .flatMap(group -> group.aggregators().stream())
        .filter(peer -> peer.key().equals(key))
        .findAny();
  }

  Group groupOf(PublicKey key) {
    return groups.stream()
        .filter(group -> group.aggregators().stream().anyMatch(peer -> peer.key().equals(key)))
        .findAny()
        .orElseThrow(
            () -> new InputException("No group of the network file has the aggregator %s.", key));
  }

  Map<String, Group> neighboursOf(Group own) {
    Map<String, Group> found =
        groups.stream()
            .filter(
                other ->
                    !other.equals(own)
                        && (own.neighbours().contains(other.name())
                            || other.neighbours().contains(own.name())))
            .collect(toMap(Group::name, group -> group));
    Limits.check("The group " + own.name(), found.size(), "neighbours", MOST_NEIGHBOURS);
    return found;
  }
}
