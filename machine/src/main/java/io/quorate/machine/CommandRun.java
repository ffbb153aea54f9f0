package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.Integers;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Guard;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.UploadStatement;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Runs one command, all or nothing. */
final class CommandRun implements Statement.Visitor<Bytes> {
  private final KeyLocator locator;
  private final MeteredState view;

  private final KeyTree tree;
  private final Governance governance;
  private final Functions functions;
  private final Modules modules;
  private final JobQueue jobs;
  private final Optional<CommandId> id;

  /** Plain text has no signer and no id. */
  CommandRun(
      KeyLocator locator,
      StateWire.Chain chain,
      @Nullable PublicKey signer,
      Optional<CommandId> id,
      CallTerms terms,
      Block block) {
    this.locator = locator;
    this.view = locator.home();
    long height = block.height();
    Rights rights = new Rights(view, chain, signer, terms);
    this.tree = new KeyTree(locator, rights, height);
    this.governance = new Governance(view, rights, height);
    this.modules = new Modules(view, rights, height);
    this.functions = new Functions(modules, block, id);
    this.jobs = new JobQueue(view, rights, tree, chain.getChainId(), block);
    this.id = id;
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
        Bytes value = statement.accept(this);
        view.charge(Fuel.STEP + (long) Fuel.STORED_BYTE * value.size());
        values.add(value);
      }
      Outcome applied = new Outcome(hash, null, !holds, values);
      return functions.called().isEmpty() || !governance.rights().rules().recordsFunctionWrites()
          ? applied
          : applied.writing(tree.functionWrites());
    } catch (CommandFailure e) {
      view.undo();
      return new Outcome(hash, e.failure(), false, List.of());
    }
  }

  List<ChangeLog.Change> changes() {
    return tree.changes();
  }

  List<ChangeLog.Change> exported() {
    return locator.exported();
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
      return tree.require(key.path());
    }
    var call = (Expression.Call) expression;
    view.charge(Fuel.STEP);
    Operation builtIn = Operation.named(call.name());
    return (builtIn != null ? builtIn : functions.named(call.name()))
        .apply(new Invocation(call, this));
  }

  @Override
  public Bytes put(Statement.Put put) {
    Bytes value = evaluate(put.value());
    tree.put(put.key(), value);
    return put.value() instanceof Expression.Literal ? Bytes.EMPTY : value;
  }

  @Override
  public Bytes delete(Statement.Delete delete) {
    return text(tree.delete(delete.key(), delete.recursive()));
  }

  @Override
  public Bytes run(Statement.Run run) {
    return evaluate(run.expression());
  }

  @Override
  public Bytes runOn(Statement.RunOn run) {
    return locator.reading(
        RemoteState.carried(run, view, governance.rights().rules()),
        () -> evaluate(run.expression()));
  }

  @Override
  public Bytes home(Statement.Home home) {
    return text(governance.moves().home(home, governance.rights()) ? 1 : 0);
  }

  @Override
  public Bytes deploy(Statement.Deploy deploy) {
    return text(modules.deploy(deploy));
  }

  @Override
  public Bytes removeFunction(Statement.RemoveFunction remove) {
    return text(modules.remove(remove.name()));
  }

  @Override
  public Bytes admin(Statement.Admin statement) {
    return text(governance.approve(statement));
  }

  @Override
  public Bytes withdraw(Statement.Withdraw withdraw) {
    return text(governance.withdraw(withdraw.proposal()));
  }

  @Override
  public Bytes uploadPart(UploadStatement.Part part) {
    modules.upload(part);
    return Bytes.EMPTY;
  }

  @Override
  public Bytes deployUploaded(UploadStatement.Finish finish) {
    return text(modules.deploy(finish));
  }

  @Override
  public Bytes submitJob(JobStatement.Submit submit) {
    jobs.submit(submit, id.orElseThrow());
    return text(id.orElseThrow());
  }

  @Override
  public Bytes cancelJob(JobStatement.Cancel cancel) {
    return text(jobs.cancel(cancel.job()).label());
  }

  @Override
  public Bytes voteOnJob(JobStatement.Vote vote) {
    return text(new JobTally(jobs).count(vote).label());
  }

  private static Bytes text(Object yielded) {
    return Bytes.utf8(yielded.toString());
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
