package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A bug that the simulation must find, as a change to one source file.
 *
 * <p>Line breaks and indentation do not count in the text that is replaced.
 */
enum PlantedBug {
  A_READ_DOES_NOT_WAIT_FOR_ITS_INDEX(
      "proxy/chain/ReadIndexRound",
      "index.isPresent() && index.getAsLong() <= header.stateHeight()",
      "index.isPresent()",
      "Linearizability"),
  A_READ_INDEX_NEEDS_NO_SIGNATURE(
      "protocol/light/ReadIndex",
      "&& PublicKey.of(signed.getSigner()) .signed(message(body), Bytes.of(signed.getSignature()))",
      "",
      "Linearizability"),
  A_PROOF_MAY_HAVE_ANY_ROOT(
      "protocol/trie/ShownTrie",
      "!shown.hash().equals(root)",
      "false",
      "Linearizability|No lie accepted|Totals across shards"),
  ONE_VOTE_SIGNS_A_HEADER(
      "protocol/light/Trust",
      "!validators.isQuorum(power)",
      "power == 0",
      "Linearizability|No lie accepted|A write's fate"),
  A_WRITE_THAT_TIMED_OUT_IS_CALLED_EXPIRED(
      "proxy/chain/PendingEnvelope",
      "new TimeoutException(why)",
      "new RejectedException(Failure.of(Code.EXPIRED), why)",
      "A write's fate"),
  CALLERS_WHO_SHARE_AN_ENVELOPE_GET_ONE_OUTCOME(
      "proxy/chain/ChainWriter",
      "pending.outcome(i)",
      "pending.outcome(0)",
      "Linearizability|At most once|Nothing acknowledged lost|No lie accepted"),
  A_RESTART_FORGETS_THE_PENDING_JOBS(
      "node/jobs/JobService",
      "watched.isEmpty() ? noticed : watched.firstKey() - 1",
      "noticed",
      "Progress"),
  HALF_THE_VOTES_END_A_JOB(
      "protocol/state/JobRecord",
      "return validators.isQuorum(",
      "return validators.isQuorum(10 +",
      "The guilty convicted"),
  A_RECEIPT_LACKS_ITS_HANDOVERS(
      "proxy/chain/LightClient", "found.add(header.canonical());", "", "Receipts"),
  A_READ_OF_SEVERAL_SHARDS_IGNORES_LOCKS(
      "proxy/shards/ConsistentReader",
      "objection.isEmpty() && cut.isConsistent()",
      "objection.filter(found -> !found.is(Code.LOCKED)).isEmpty() && cut.isConsistent()",
      "Linearizability|Totals across shards"),
  A_REPEAT_FORGETS_THAT_ITS_DIRECTORY_MOVED(
      "proxy/routing/RoutedCommand",
      "OptionalInt.empty() : ranAt(locations)",
      "OptionalInt.empty() : OptionalInt.empty()",
      "At most once"),
  NODES_LEAVE_A_DEAD_CLIENTS_LOCKS(
      "node/CrossShardRecovery",
      "relayer.finish(shard, id, environment.deadline(PATIENCE))",
      "{}",
      "Progress"),
  A_COMMIT_IS_NOT_SYNCED(
      "store/Store",
      "Database.Durability.SYNCED",
      "Database.Durability.BUFFERED",
      "for which its engine has no blocks|The engine sent block .*, but the store is at"),
  PRUNING_DROPS_PAGES_THAT_ARE_STILL_NEEDED(
      "store/Store",
      "database.get(Table.REPLACED.at(version + 1))",
      "database.get(Table.REPLACED.at(version + 2))",
      "StoreException|damaged"),
  A_ROLLBACK_KEEPS_THE_FALSE_STATE(
      "store/Store",
      "batch.deleteRange(Table.start(part, height),",
      "batch.deleteRange(Table.start(part, height + 1),",
      "did not come right in time"),
  A_CLAIM_NEEDS_NO_SIGNATURE(
      "protocol/dispute/Signatures",
      "!PublicKey.of(signed.getSigner()).signed(message, Bytes.of(signed.getSignature()))",
      "false",
      "No innocent convicted"),
  THE_JUDGE_BELIEVES_THE_QUORUM(
      "evidence/verdict/Transition",
      "return right().filter(right -> !right.equals(outputs))",
      "return Optional.ofNullable(signed).flatMap(s -> s).or(this::right).filter(right ->"
          + " !right.equals(outputs))",
      "No innocent convicted|The guilty convicted"),
  A_REPORT_IS_DROPPED_WHILE_THE_JUDGE_IS_AWAY(
      "monitor/Outbox",
      "if (!height.endsWith(OF_A_JOB)) { return;",
      "if (!height.endsWith(OF_A_JOB)) { Disk.delete(file);",
      "The guilty convicted");

  private final String className;
  private final String right;
  private final String wrong;
  private final String symptom;

  PlantedBug(String className, String right, String wrong, String symptom) {
    this.className = className;
    this.right = right;
    this.wrong = wrong;
    this.symptom = symptom;
  }

  /** Returns a pattern for what the simulation says when it meets this bug. */
  String symptom() {
    return symptom;
  }

  /** Writes the source with the bug into a folder, and returns that file. */
  Path plantIn(Path folder) throws IOException {
    Path source = source();
    Pattern place =
        Pattern.compile(
            Stream.of(right.split(" ", -1)).map(Pattern::quote).collect(joining("\\s*")));
    String text = Files.readString(source);
    assertThat(place.matcher(text).results()).as("'%s' in %s", right, source).hasSize(1);
    return Files.writeString(
        folder.resolve(source.getFileName()),
        place.matcher(text).replaceFirst(Matcher.quoteReplacement(wrong)));
  }

  private Path source() throws IOException {
    try (Stream<Path> modules = Files.list(User.CHECKOUT)) {
      return modules
          .map(module -> module.resolve("src/main/java/io/quorate/" + className + ".java"))
          .filter(Files::exists)
          .findAny()
          .orElseThrow();
    }
  }
}
