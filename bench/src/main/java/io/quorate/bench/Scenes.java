package io.quorate.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The encounters in Les Misérables, from jean.dat of the Stanford GraphBase.
 *
 * @param characters those who meet somebody, in the file's order
 * @param requests each group that a chapter lists
 */
record Scenes(List<String> characters, List<List<String>> requests) {
  static Scenes read(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    List<List<String>> requests =
        lines.stream()
            .filter(line -> line.matches("[0-9.]+:.*"))
            .flatMap(line -> Stream.of(line.substring(line.indexOf(':') + 1).split(";", -1)))
            .map(group -> List.of(group.split(",", -1)))
            .toList();
    return new Scenes(
        lines.stream()
            .filter(line -> line.matches("[A-Z0-9]{2} .*"))
            .map(line -> line.substring(0, 2))
            .filter(
                name ->
                    requests.stream().anyMatch(group -> group.size() > 1 && group.contains(name)))
            .toList(),
        requests);
  }

  /** The paper's baseline: by position in the list, and those who meet nobody in the first part. */
  int modulo(String character, int parts) {
    return Math.max(0, characters.indexOf(character)) % parts;
  }

  /** Returns the percentage of requests that lie in one part. */
  double share(ToIntFunction<String> partOf) {
    return 100.0
        * requests.stream()
            .filter(group -> group.stream().mapToInt(partOf).distinct().count() == 1)
            .count()
        / requests.size();
  }

  /** Returns the most accesses to a part, over the mean. */
  double imbalance(ToIntFunction<String> partOf, int parts) {
    long[] loads = new long[parts];
    requests.forEach(group -> group.forEach(name -> loads[partOf.applyAsInt(name)]++));
    return (double) LongStream.of(loads).max().orElseThrow() * parts / LongStream.of(loads).sum();
  }
}
