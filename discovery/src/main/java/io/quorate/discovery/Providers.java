package io.quorate.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.protocol.Limits;
import io.quorate.protocol.light.Shard;
import io.quorate.proxy.discovery.NodeAttribute;
import io.quorate.proxy.files.Disk;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Where a node's records come from. */
public final class Providers {
  static final Set<String> NAMES =
      Set.of(
          "memory",
          "processor",
          "processorLoad",
          "operatingSystem",
          "diskSpace",
          "chain",
          "endpoint",
          "height",
          "earliest",
          "snapshots",
          "serviceRate");

  /** A record, and what gives its value. While there is none, it is not published. */
  public record Provider(NodeAttribute attribute, Supplier<Optional<?>> value) {}

  /**
   * What a node knows of itself.
   *
   * @param earliest the earliest height that it keeps
   * @param serviceRate how many commands it runs in a second of work
   */
  public record Node(
      Supplier<Optional<Long>> height,
      Supplier<Optional<Long>> earliest,
      Supplier<Optional<Long>> serviceRate) {}

  private Providers() {}

  public static List<Provider> of(String chainId, Path store, Node node) {
    var system =
        ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
    int shard = Shard.numberOf(chainId);
    return List.of(
        provider(
            "chain",
            0,
            () -> Optional.of(chainId),
            shard == 0 ? List.of("quorate") : List.of("quorate", "shard-" + shard)),
        provider("height", 1, node.height()::get, List.of()),
        provider("earliest", 1, node.earliest()::get, List.of()),
        // A snapshot is of a height after the first that is kept, with two headers above it.
        provider(
            "snapshots",
            1,
            () ->
                node.height()
                    .get()
                    .flatMap(
                        height ->
                            node.earliest()
                                .get()
                                .map(earliest -> height - earliest >= 3 ? "yes" : "no")),
            List.of()),
        provider("serviceRate", 10, node.serviceRate()::get, List.of()),
        provider("memory", 10, () -> Optional.of(system.getFreeMemorySize()), List.of("host")),
        provider(
            "processor",
            0,
            () -> Optional.of(system.getAvailableProcessors()),
            List.of("host", system.getArch())),
        provider(
            "processorLoad",
            5,
            () ->
                Optional.of(system.getSystemLoadAverage() / system.getAvailableProcessors())
                    .filter(load -> load >= 0)
                    .map(load -> String.format(Locale.ROOT, "%.2f", load)),
            List.of("host")),
        provider("operatingSystem", 0, () -> Optional.of(system.getName()), List.of("host")),
        provider(
            "diskSpace", 10, () -> Optional.of(store.toFile().getUsableSpace()), List.of("host")));
  }

  /** Returns the endpoint and the user's own. */
  static Stream<Provider> of(AgentSettings settings) {
    return Stream.concat(
        Stream.of(provider("endpoint", 0, () -> Optional.of(settings.endpoint()), List.of())),
        settings.records().stream()
            .map(
                own ->
                    new Provider(
                        own.attribute(),
                        () ->
                            Optional.of(
                                own.file() == null ? own.attribute().value() : read(own.file())))));
  }

  /** Returns a file's text, without the marks and spaces that editors put around it. */
  public static String read(Path file) {
    return new String(Disk.read(file, 2 * Limits.NAME_BYTES), UTF_8).replace("\ufeff", "").strip();
  }

  private static Provider provider(
      String name, long refreshSeconds, Supplier<Optional<?>> value, List<String> keywords) {
    return new Provider(new NodeAttribute(name, "", keywords, refreshSeconds), value);
  }
}
