package io.quorate.simulation.workload;

import static java.util.Objects.requireNonNull;

import io.quorate.client.Txn;
import io.quorate.client.View;
import io.quorate.protocol.key.KeyPath;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * A counter in the tree, and all that clients have been told of it.
 *
 * <p>Each write adds one, and stores the new count under a name of its own. So the counts give the
 * order of the writes, and the history is linearizable exactly if no operation sees a count from
 * before one that had ended when it began.
 */
final class Register {
  private final String directory;
  private final Set<String> begun = new HashSet<>();
  private final Map<String, Long> acknowledged = new TreeMap<>();
  private final Set<String> refused = new TreeSet<>();

  /** The lowest count that each write may have given. */
  private final Map<String, Long> floors = new HashMap<>();

  private long seen;

  Register(String directory) {
    this.directory = directory;
  }

  String counter() {
    return directory + "/count";
  }

  String balance() {
    return directory + "/balance";
  }

  String result() {
    return directory + "/result";
  }

  /** Returns the highest count that an operation which has ended saw. */
  long floor() {
    return seen;
  }

  /** Adds the two steps of a write. The first yields the new count. */
  Txn begin(String name, Txn txn) {
    begun.add(name);
    floors.put(name, seen + 1);
    return txn.compute(counter(), "sum(" + counter() + ",\"1\")")
        .compute(directory + "/log/" + name, "get(" + counter() + ")");
  }

  void acknowledge(String name, long count) {
    Long before = acknowledged.put(name, count);
    Violation.unless(
        before == null || before == count,
        "At most once: %s gave %s the counts %s and %d.",
        name,
        directory,
        before,
        count);
    observe(count, requireNonNull(floors.get(name)));
  }

  /** Notes that a client was told that a write never took effect, and never will. */
  void refuse(String name) {
    refused.add(name);
  }

  /** Takes what an operation saw, and the floor from when it began. */
  void observe(long count, long floor) {
    Violation.unless(
        count >= floor,
        "Linearizability: %s was seen at %d by an operation that had to see %d or more.",
        directory,
        count,
        floor);
    Violation.unless(
        count <= begun.size(),
        "No lie accepted: %s was seen at %d after only %d writes.",
        directory,
        count,
        begun.size());
    seen = Math.max(seen, count);
  }

  /** Compares the final state with all that was told. */
  void audit(View state) {
    Map<String, Long> log = new TreeMap<>();
    state.forEach(
        directory + "/log",
        (key, count) -> log.put(KeyPath.parse(key).name(), Long.parseLong(count.text())));
    long count = Long.parseLong(state.get(counter()).orElseThrow().text());
    observe(count, seen);
    Violation.unless(
        log.values().stream()
            .sorted()
            .toList()
            .equals(LongStream.rangeClosed(1, count).boxed().toList()),
        "At most once: %s is at %d after %d different writes.",
        directory,
        count,
        log.size());
    acknowledged.forEach(
        (name, told) ->
            Violation.unless(
                told.equals(log.get(name)),
                "Nothing acknowledged lost: %s was told the count %d of %s, and the state has %s.",
                name,
                told,
                directory,
                log.get(name)));
    refused.forEach(
        name ->
            Violation.unless(
                !log.containsKey(name),
                "A write's fate: %s was said never to apply, and %s has it.",
                name,
                directory));
    log.forEach(
        (name, given) ->
            Violation.unless(
                given >= floors.getOrDefault(name, Long.MAX_VALUE),
                "Linearizability: %s gave %s the count %d, which was seen before it began.",
                name,
                directory,
                given));
  }
}
