package io.quorate.machine;

import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.KeyAccess;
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
public final class AccessList {
  private final Map<KeyPath, KeyAccess.Reach> keys = new LinkedHashMap<>();
  private final Set<KeyPath> written = new LinkedHashSet<>();
  private final Set<String> functions = new TreeSet<>();
  private boolean effects;
  private boolean job;

  public AccessList(Command command) {
    command.guards().forEach(guard -> add(KeyAccess.value(guard.key())));
    command.statements().forEach(this::add);
  }

  /** Returns them in the order of their first mention. */
  public List<KeyAccess> all() {
    return keys.entrySet().stream()
        .map(key -> new KeyAccess(key.getKey(), key.getValue()))
        .toList();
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

  /** Whether it submits a job, whose keys must all be on one shard. */
  public boolean isJob() {
    return job;
  }

  /** Adds a key that a run has shown it to need. */
  public void add(KeyAccess access) {
    if (!access.path().isRoot() || access.isEverywhere()) {
      keys.merge(access.path(), access.reach(), (one, other) -> one.includes(other) ? one : other);
    }
  }

  private void add(Statement statement) {
    effects |= !(statement instanceof Statement.Run || statement instanceof Statement.RunOn);
    if (statement instanceof Statement.Put put) {
      written.add(put.key());
    }
    if (statement instanceof JobStatement.Submit submit) {
      job = true;
      submit.out().ifPresent(written::add);
    }
    statement.target().ifPresent(this::add);
    // A call that carries its inputs needs nothing of the shard that runs it.
    if (!(statement instanceof Statement.RunOn)) {
      statement.computation().ifPresent(this::add);
    }
  }

  private void add(Expression expression) {
    if (expression instanceof Expression.Key key) {
      add(KeyAccess.value(key.path()));
    } else if (expression instanceof Expression.Call call) {
      Operation builtIn = Operation.named(call.name());
      effects |= builtIn instanceof Operation.Increment;
      if (builtIn == null) {
        functions.add(call.name());
      }
      for (Expression argument : call.arguments()) {
        if (builtIn instanceof Operation.HierSum && argument instanceof Expression.Key key) {
          add(new KeyAccess(key.path(), KeyAccess.Reach.SUM));
        } else {
          add(argument);
        }
      }
    }
  }
}
