package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Guesses which keys a command will touch. Built-in operations name theirs. Those of a user
 * function are learned from its earlier calls, as patterns in which an argument or the caller may
 * stand. A wrong guess costs time, and never changes a result.
 */
final class AccessPredictor {
  /** A function that touches more keys than this runs with all lanes in step. */
  static final int MOST_LEARNED = 32;

  /**
   * So does one whose calls defied their patterns in this many blocks since the last checkpoint.
   */
  private static final int MOST_MISSES = 3;

  private static final int MOST_FUNCTIONS = 1_000;

  /** No fuel pays for a call that is not reached, so a command with more is not looked into. */
  private static final int MOST_CALLS = 8;

  /** The time of a function's call and of a factorial, in that of a write. */
  private static final int CALL_WORK = 100;

  /** What a command is expected to do. */
  static final class Prediction {
    final List<Bytes> keys = new ArrayList<>(2);
    final List<Expression.Call> calls = new ArrayList<>(0);

    /** Whether it needs every partition. */
    boolean wide;

    int work = 1;
  }

  /** A key with one of a call's words in it, or with none if that is -1. */
  private record Pattern(Bytes before, int word, Bytes after) {
    static Pattern of(Bytes key, List<Bytes> words) {
      for (int word = 0; word < words.size(); word++) {
        Bytes name = words.get(word);
        for (int at = key.size() - name.size() - 1; at > 0 && !name.isEmpty(); at--) {
          int end = at + name.size();
          if (isMark(key.at(at - 1)) && isMark(key.at(end)) && key.slice(at, end).equals(name)) {
            return new Pattern(key.slice(0, at), word, key.slice(end, key.size()));
          }
        }
      }
      return new Pattern(key, -1, Bytes.EMPTY);
    }

    /** Whether the byte parts two names, or two pieces of a name. */
    private static boolean isMark(int character) {
      return character < 0x80 && !Character.isLetterOrDigit(character);
    }

    Bytes key(List<Bytes> words) {
      return word < 0 || word >= words.size()
          ? before
          : before.append(words.get(word)).append(after);
    }
  }

  /** What is known of a function. */
  private record Habit(List<Pattern> patterns, boolean wide, int misses, long missedAt) {
    static final Habit NONE = new Habit(List.of(), false, 0, 0);
  }

  private final Map<String, Habit> habits = new HashMap<>();

  Prediction predict(Task task) {
    Prediction guess = new Prediction();
    task.command().guards().forEach(guard -> guess.keys.add(guard.key().key()));
    task.command().then().forEach(statement -> add(statement, guess));
    task.command().otherwise().forEach(statement -> add(statement, guess));
    guess.work += guess.keys.size();
    guess.wide |= guess.calls.size() > MOST_CALLS;
    // Touching a key costs more than its bytes, so the fuel bounds what is worth guessing.
    long bytesLeft = task.command().fuel();
    for (Expression.Call call : guess.wide ? List.<Expression.Call>of() : guess.calls) {
      Habit habit = habits.getOrDefault(call.name(), Habit.NONE);
      List<Bytes> words = words(call, task);
      for (Pattern pattern : habit.patterns()) {
        Bytes key = pattern.key(words);
        bytesLeft -= Fuel.STEP + key.size();
        if (bytesLeft < 0) {
          return guess;
        }
        guess.keys.add(key);
      }
      guess.wide |= habit.wide() || habit.misses() >= MOST_MISSES;
    }
    return guess;
  }

  /** Takes what a command with functions in it has touched, where that was not foreseen. */
  void learn(Task task, Footprint footprint) {
    Prediction guess = predict(task);
    List<Bytes> unforeseen =
        footprint.keys().stream().filter(key -> !guess.keys.contains(key)).toList();
    if (unforeseen.isEmpty() && !footprint.isWide()) {
      return;
    }
    if (habits.size() > MOST_FUNCTIONS) {
      habits.clear();
    }
    long height = task.block().height();
    for (Expression.Call call : guess.calls) {
      Habit habit = habits.getOrDefault(call.name(), Habit.NONE);
      List<Bytes> words = words(call, task);
      habits.put(
          call.name(),
          new Habit(
              Stream.concat(
                      unforeseen.stream().map(key -> Pattern.of(key, words)),
                      habit.patterns().stream()
                          .filter(
                              pattern ->
                                  pattern.word() >= 0
                                      || footprint.keys().contains(pattern.before())))
                  .distinct()
                  .limit(MOST_LEARNED)
                  .toList(),
              habit.wide() || footprint.isWide(),
              habit.misses() + (habit.missedAt() == height ? 0 : 1),
              height));
    }
  }

  /** Gives every function another chance to run on its lanes. */
  void forgive() {
    habits.replaceAll((name, habit) -> new Habit(habit.patterns(), false, 0, 0));
  }

  private static void add(Statement statement, Prediction guess) {
    if (statement instanceof Statement.Put put) {
      guess.keys.add(put.key().key());
      add(put.value(), guess);
    } else if (statement instanceof Statement.Run run) {
      add(run.expression(), guess);
    } else if (statement instanceof Statement.Delete delete && !delete.recursive()) {
      guess.keys.add(delete.key().key());
    } else {
      guess.wide = true;
    }
  }

  private static void add(Expression expression, Prediction guess) {
    if (expression instanceof Expression.Key key) {
      guess.keys.add(key.path().key());
    } else if (expression instanceof Expression.Call call) {
      call.arguments().forEach(argument -> add(argument, guess));
      Operation builtIn = Operation.named(call.name());
      guess.wide |= builtIn instanceof Operation.HierSum;
      guess.work += builtIn == null || builtIn instanceof Operation.Factorial ? CALL_WORK : 0;
      if (builtIn == null) {
        guess.calls.add(call);
      }
    }
  }

  /** Returns the caller, and the first literal arguments as they would end a key. */
  private static List<Bytes> words(Expression.Call call, Task task) {
    return Stream.concat(
            Stream.of(Bytes.utf8(String.valueOf(task.signer()))),
            call.arguments().stream().limit(MOST_LEARNED).map(AccessPredictor::word))
        .toList();
  }

  private static Bytes word(Expression argument) {
    try {
      if (argument instanceof Expression.Literal literal
          && literal.value().size() <= Limits.PATH_BYTES) {
        Bytes key = KeyPath.parse(literal.value().text()).key();
        return key.slice(Math.min(1, key.size() - 1), key.size() - 1);
      }
    } catch (InputException notAPath) {
      // It cannot be a part of a key.
    }
    return Bytes.EMPTY;
  }
}
