package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.Integers;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Guard;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Runs one command, all or nothing. */
final class CommandRun {
  private final Realm realm;
  private final View view;

  private final KeyTree tree;
  private final Governance governance;
  private final Functions functions;

  CommandRun(Realm realm, StateWire.Chain chain, @Nullable PublicKey signer, Block block) {
    this.realm = realm;
    this.view = realm.home();
    long height = block.height();
    Rights rights = new Rights(view, chain, signer);
    this.tree = new KeyTree(realm, rights, height);
    this.governance = new Governance(view, rights, height);
    this.functions = new Functions(view, rights, block);
  }

  /**
   * Takes the requests of the envelope's signer, or null for plain text, which has no request id.
   */
  Outcome run(Command command, Hash hash, @Nullable Requests requests) {
    if (requests == null || command.requestId().isEmpty()) {
      return attempt(command, hash);
    }
    try {
      return requests.once(view, command, hash, () -> attempt(command, hash));
    } catch (CommandFailure e) {
      view.undo();
      return new Outcome(hash, e.failure(), false, List.of());
    }
  }

  private Outcome attempt(Command command, Hash hash) {
    return steps(command, hash).calling(functions.called(), view.meter().used());
  }

  private Outcome steps(Command command, Hash hash) {
    try {
      boolean holds = command.guards().stream().allMatch(this::holds);
      List<Bytes> values = new ArrayList<>();
      for (Statement statement : holds ? command.then() : command.otherwise()) {
        Bytes value = run(statement);
        view.charge(Fuel.STEP + (long) Fuel.STORED_BYTE * value.size());
        values.add(value);
      }
      return new Outcome(hash, null, !holds, values);
    } catch (CommandFailure e) {
      view.undo();
      return new Outcome(hash, e.failure(), false, List.of());
    }
  }

  List<ChangeLog.Change> changes() {
    return tree.changes();
  }

  List<ChangeLog.Change> exported() {
    return realm.exported();
  }

  KeyTree tree() {
    return tree;
  }

  void charge(long fuel) {
    view.charge(fuel);
  }

  /** Recurses no deeper than {@link Limits#CALL_DEPTH}. */
  Bytes evaluate(Expression expression) {
    if (expression instanceof Expression.Literal literal) {
      return literal.value();
    }
    if (expression instanceof Expression.Key key) {
      Bytes value = tree.get(key.path());
      if (value == null) {
        throw new CommandFailure(Code.ABSENT, key.path());
      }
      return value;
    }
    var call = (Expression.Call) expression;
    view.charge(Fuel.STEP);
    Operation builtIn = Operation.named(call.name());
    return (builtIn != null ? builtIn : functions.named(call.name()))
        .apply(new Invocation(call, this));
  }

  private Bytes run(Statement statement) {
    if (statement instanceof Statement.Put put) {
      Bytes value = evaluate(put.value());
      tree.put(put.key(), value);
      return put.value() instanceof Expression.Literal ? Bytes.EMPTY : value;
    }
    if (statement instanceof Statement.Run run) {
      return evaluate(run.expression());
    }
    if (statement instanceof Statement.RunOn run) {
      return realm.reading(Foreign.carried(run, view), () -> evaluate(run.expression()));
    }
    if (statement instanceof Statement.Home home) {
      return Bytes.utf8(governance.departures().home(home, governance.rights()) ? "1" : "0");
    }
    if (statement instanceof Statement.Deploy deploy) {
      return Bytes.utf8(functions.deploy(deploy).toString());
    }
    if (statement instanceof Statement.RemoveFunction remove) {
      return Bytes.utf8(functions.remove(remove.name()).toString());
    }
    long count =
        statement instanceof Statement.Delete delete
            ? tree.delete(delete.key(), delete.recursive())
            : statement instanceof Statement.Withdraw withdraw
                ? governance.withdraw(withdraw.proposal())
                : governance.approve((Statement.Admin) statement);
    return Bytes.utf8(Long.toString(count));
  }

  private boolean holds(Guard guard) {
    return switch (guard.test()) {
      case PRESENT -> tree.hasValue(guard.key());
      case ABSENT -> !tree.hasValue(guard.key());
      case EQUALS -> guard.operand().equals(tree.get(guard.key()));
      case DIFFERS -> !guard.operand().equals(tree.get(guard.key()));
      case LESS -> compares(guard, order -> order < 0);
      case AT_MOST -> compares(guard, order -> order <= 0);
      case GREATER -> compares(guard, order -> order > 0);
      case AT_LEAST -> compares(guard, order -> order >= 0);
    };
  }

  private boolean compares(Guard guard, IntPredicate wanted) {
    Bytes value = tree.get(guard.key());
    if (value != null && !Integers.isInteger(value)) {
      throw new CommandFailure(Code.GUARD_NOT_INTEGER, guard.key());
    }
    return value != null && wanted.test(tree.parse(value).compareTo(tree.parse(guard.operand())));
  }
}
