package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.Outcome;
import java.util.List;
import java.util.stream.Stream;

/**
 * A fault on purpose, for practising disputes. It fires when a value with its digit is written to
 * the key {@code wrong}. The false state is the same for every digit.
 *
 * @param digit from 1 to 9, or 0 for no drill
 * @param repairedThrough the last height at which it stays quiet
 */
public record Drill(int digit, long repairedThrough) {
  public static final Drill NONE = new Drill(0, Long.MAX_VALUE);
  public static final int HIGHEST_DIGIT = 9;

  private static final KeyPath TRIGGER = KeyPath.parse("wrong");
  private static final KeyPath FORGED = KeyPath.parse("wrong/forged");
  private static final Bytes MARK = Bytes.utf8("by a drill");

  /**
   * Returns an applied command's outcome, after forging a key and that outcome if the drill fires.
   */
  Outcome after(
      Outcome outcome, List<ChangeLog.Change> changes, MeteredState unmetered, long height) {
    if (height <= repairedThrough
        || changes.stream().noneMatch(change -> change.key().equals(TRIGGER.key()))) {
      return outcome;
    }
    KeyTree tree = KeyTree.unchecked(unmetered, height);
    Bytes value = tree.get(TRIGGER);
    if (value == null || value.text().indexOf('0' + digit) < 0) {
      return outcome;
    }
    tree.put(FORGED, MARK);
    // The last value is the one that callers see, and it stays true.
    return new Outcome(
        outcome.command(),
        null,
        outcome.otherwise(),
        Stream.concat(Stream.of(MARK), outcome.values().stream()).toList());
  }

  /**
   * Returns the outcome that the node votes for. It is forged if the job's result is for a key
   * beneath {@code wrong} whose name has the digit.
   */
  public JobOutcome after(JobDefinition job, JobOutcome outcome) {
    boolean fires =
        job.inputHeight() >= repairedThrough
            && job.out()
                .filter(key -> key.parent().equals(TRIGGER) && key.name().indexOf('0' + digit) >= 0)
                .isPresent();
    return fires ? new JobOutcome(null, MARK, outcome.fuel(), outcome.arguments()) : outcome;
  }
}
