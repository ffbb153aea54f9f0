package io.quorate.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A new cluster as a user makes and loads it, with the launcher of any release. */
final class UsersCluster implements AutoCloseable {
  private final Path launcher;
  private final Path home;
  private final Map<String, String> variables;
  private final Thread cleanUp = new Thread(this::stop);

  UsersCluster(Path checkout, Path home, int basePort, String options) {
    this.launcher = checkout.resolve("quorate").toAbsolutePath();
    this.home = home;
    this.variables =
        Map.of(
            "QUORATE_HOME",
            home.toString(),
            "QUORATE_BASE_PORT",
            Integer.toString(basePort),
            "QUORATE_TIMEOUT",
            "60s");
    Runtime.getRuntime().addShutdownHook(cleanUp);
    run("cluster up " + options);
  }

  /** Takes a command's words with spaces between them, and returns what it printed. */
  @CanIgnoreReturnValue
  String run(String command) {
    return Programs.run(
        variables,
        Stream.concat(Stream.of(launcher), Stream.of(command.strip().split(" ", -1))).toArray());
  }

  /**
   * Runs 'quorate bench'. The figures are its rate, its latencies, and the microseconds of
   * processor time that the nodes and their engines took for each request. Their names begin with
   * the prefix.
   */
  Map<String, Double> bench(String prefix, String options) {
    double nodes = cpuNanos("app.pid");
    double engines = cpuNanos("engine.pid");
    long began = System.nanoTime();
    JsonNode result = Json.parse(run("bench --json " + options).getBytes(StandardCharsets.UTF_8));
    double rate = result.findValue("perSecond").asDouble();
    double requests = rate * (System.nanoTime() - began) / 1e9;
    Map<String, Double> figures = new HashMap<>();
    figures.put(prefix + ".rate", rate);
    figures.put(prefix + ".p50", result.at("/latencyMillis/p50").asDouble());
    figures.put(prefix + ".p99", result.at("/latencyMillis/p99").asDouble());
    figures.put(prefix + ".nodes", (cpuNanos("app.pid") - nodes) / 1e3 / requests);
    figures.put(prefix + ".engines", (cpuNanos("engine.pid") - engines) / 1e3 / requests);
    return figures;
  }

  private double cpuNanos(String pidFile) {
    try (Stream<Path> files =
        Files.find(home.resolve("cluster"), 2, (file, attributes) -> file.endsWith(pidFile))) {
      double sum = 0;
      for (Path file : files.toList()) {
        long pid = Long.parseLong(Files.readString(file).split("\\s", 2)[0]);
        sum +=
            ProcessHandle.of(pid).orElseThrow().info().totalCpuDuration().orElseThrow().toNanos();
      }
      return sum;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void stop() {
    run("cluster stop");
    Disk.delete(home);
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(cleanUp);
  }
}
