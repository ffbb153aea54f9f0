package io.quorate.machine;

import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Statement;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The keys that a command's text names, which are all that it needs unless it calls a user
 * function.
 */
public final class Wants {
  private final Map<KeyPath, Want.Reach> keys = new LinkedHashMap<>();
  private final Set<KeyPath> written = new LinkedHashSet<>();
  private final Set<String> functions = new TreeSet<>();
  private boolean effects;

  public Wants(Command command) {
    command.guards().forEach(guard -> add(Want.value(guard.key())));
    command.then().forEach(this::add);
    command.otherwise().forEach(this::add);
  }

  /** Returns them in the order of their first mention. */
  public List<Want> all() {
    return keys.entrySet().stream().map(key -> new Want(key.getKey(), key.getValue())).toList();
  }

  /** Returns the keys that it puts. */
  public Set<KeyPath> written() {
    return written;
  }

  public Set<String> functions() {
    return functions;
  }

  /** Whether it changes anything, as far as its text shows. */
  public boolean hasEffects() {
    return effects;
  }

  /** Adds a key that a run has shown it to need. */
  public void add(Want want) {
    if (!want.path().isRoot() || want.isEverywhere()) {
      keys.merge(want.path(), want.reach(), (one, other) -> one.includes(other) ? one : other);
    }
  }

  private void add(Statement statement) {
    effects |= !(statement instanceof Statement.Run);
    if (statement instanceof Statement.Put put) {
      written.add(put.key());
      add(Want.value(put.key()));
      add(put.value());
    } else if (statement instanceof Statement.Run run) {
      add(run.expression());
    } else if (statement instanceof Statement.Delete delete) {
      add(delete.recursive() ? Want.tree(delete.key()) : Want.value(delete.key()));
    } else if (statement instanceof Statement.Move move) {
      add(Want.value(move.directory()));
    }
  }

  private void add(Expression expression) {
    if (expression instanceof Expression.Key key) {
      add(Want.value(key.path()));
    } else if (expression instanceof Expression.Call call) {
      Operation builtIn = Operation.named(call.name());
      effects |= builtIn instanceof Operation.Increment;
      if (builtIn == null) {
        functions.add(call.name());
      }
      for (Expression argument : call.arguments()) {
        if (builtIn instanceof Operation.HierSum && argument instanceof Expression.Key key) {
          add(new Want(key.path(), Want.Reach.SUM));
        } else {
          add(argument);
        }
      }
    }
  }
}
