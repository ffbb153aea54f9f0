package io.quorate.bench;

import io.quorate.proxy.files.Disk;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Measures the store alone, each time in a new JVM, beside the trie in memory and the first
 * release's store.
 */
public final class StoreRows {
  private static final int MILLION = 1_000_000;

  private StoreRows() {}

  /** Takes a new folder, and the first release's checkout. */
  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    Path ours = Path.of(".");
    Pairs pairs =
        new Pairs(
            new Pairs.Side("memory", () -> probe(ours, MILLION)),
            new Pairs.Side("ours", () -> stored(ours, MILLION, folder)),
            new Pairs.Side("large", () -> stored(ours, 10 * MILLION, folder)),
            new Pairs.Side("released", () -> stored(Path.of(arguments[1]), MILLION, folder)));
    pairs.row(
        "Updates for a second of CPU; the trie in memory", "ours cpuRate", "memory cpuRate", "/s");
    pairs.row("The same; the first release", "ours cpuRate", "released cpuRate", "/s");
    pairs.row(
        "Bytes written for an update; the first release", "ours bytes", "released bytes", "bytes");
    pairs.row("Updates at 10,000,000 keys; at 1,000,000", "large rate", "ours rate", "/s");
    pairs.row(
        "p99 of a proof at an old height; the first release",
        "ours oldRead",
        "released oldRead",
        "us");
    Table.note("A proof has %.0f bytes.", pairs.median("ours proof"));
  }

  private static Map<String, Double> stored(Path checkout, int keys, Path folder) {
    try {
      return probe(checkout, keys, folder);
    } finally {
      Disk.delete(folder);
    }
  }

  private static Map<String, Double> probe(Path checkout, Object... arguments) {
    String classes =
        checkout.resolve("cli/target/quorate.jar") + File.pathSeparator + "bench/target/classes";
    Stream<Object> java =
        Stream.of(
            Programs.JAVA,
            "-XX:+UseParallelGC",
            "-Xms2g",
            "-Xmx4g",
            "-cp",
            classes,
            StoreProbe.class.getName());
    return Programs.run(Map.of(), Stream.concat(java, Stream.of(arguments)).toArray())
        .lines()
        .map(line -> line.split(" ", 2))
        .collect(Collectors.toMap(words -> words[0], words -> Double.valueOf(words[1])));
  }
}
