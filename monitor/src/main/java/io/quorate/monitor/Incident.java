package io.quorate.monitor;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The trouble that a node is in. It is kept on disk, so that the node can report its end after a
 * repair.
 *
 * @param disagreement whether a signed header contradicts the node
 * @param outage whether too many validators were reported silent for a quorum
 * @param dissenters the validators who were reported as claiming other outputs, in hex
 */
public record Incident(long height, boolean disagreement, boolean outage, Set<String> dissenters) {
  private static final int VERSION = 1;

  public Incident {
    dissenters = Set.copyOf(dissenters);
  }

  /** Reads the open incident in a monitor's folder. */
  public static Optional<Incident> read(Path folder) {
    return Optional.of(file(folder))
        .filter(Files::exists)
        .map(
            file ->
                JsonFile.read(
                    file,
                    "monitor's incident",
                    json -> {
                      Json.checkVersion(json, VERSION);
                      return new Incident(
                          Json.number(json, "height"),
                          Json.flag(json, "disagreement"),
                          Json.flag(json, "outage"),
                          Set.copyOf(Json.list(json, "dissenters", JsonNode::asText)));
                    }));
  }

  /**
   * Has a stopped node report its claim on a block once it is past that, even if it never noticed
   * trouble there. If the trouble stays, it is news again.
   */
  public static void reportAfter(Path folder, long height) {
    new Incident(read(folder).map(Incident::height).orElse(height), false, false, Set.of())
        .write(folder);
  }

  /** Whether nodes computed different things, which no restart will mend. */
  public boolean isDispute() {
    return disagreement || !dissenters.isEmpty();
  }

  Incident with(Incident more) {
    return new Incident(
        height,
        disagreement || more.disagreement,
        outage || more.outage,
        Stream.concat(dissenters.stream(), more.dissenters.stream()).collect(toSet()));
  }

  void write(Path folder) {
    ObjectNode json =
        Json.object()
            .put("version", VERSION)
            .put("height", height)
            .put("disagreement", disagreement)
            .put("outage", outage);
    dissenters.stream().sorted().forEach(json.putArray("dissenters")::add);
    Disk.write(file(folder), json);
  }

  static void clear(Path folder) {
    Disk.delete(file(folder));
  }

  private static Path file(Path folder) {
    return folder.resolve("incident.json");
  }
}
