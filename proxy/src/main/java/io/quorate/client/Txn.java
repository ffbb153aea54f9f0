package io.quorate.client;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Guard;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TypedText;
import java.util.List;
import java.util.stream.Stream;

/**
 * Conditions and steps that are applied all or not at all. It is immutable: each method returns a
 * new one.
 *
 * <pre>{@code
 * Txn.create().ifAtLeast("stock", 1).compute("stock", "sum(stock,\"-1\")").otherwise().run("increment(missed)")
 * }</pre>
 */
public final class Txn {
  private final Command command;
  private final boolean inOtherwise;

  private Txn(Command command, boolean inOtherwise) {
    this.command = command;
    this.inOtherwise = inOtherwise;
  }

  /** Returns a transaction that does nothing. */
  public static Txn create() {
    return new Txn(Command.of(), false);
  }

  /** Adds the condition that the key has exactly this value. */
  public Txn ifEquals(String key, Bytes value) {
    return guard(key, Guard.Test.EQUALS, value);
  }

  /** Adds the condition that the key has no value. */
  public Txn ifAbsent(String key) {
    return guard(key, Guard.Test.ABSENT, Bytes.EMPTY);
  }

  /** Adds the condition that the key has a value, even an empty one. */
  public Txn ifPresent(String key) {
    return guard(key, Guard.Test.PRESENT, Bytes.EMPTY);
  }

  /**
   * Adds the condition that the key holds this integer or a greater one. A value that is no integer
   * fails the transaction.
   */
  public Txn ifAtLeast(String key, long bound) {
    return guard(key, Guard.Test.AT_LEAST, Bytes.utf8(Long.toString(bound)));
  }

  /** As {@link #ifAtLeast}, for this integer or a smaller one. */
  public Txn ifAtMost(String key, long bound) {
    return guard(key, Guard.Test.AT_MOST, Bytes.utf8(Long.toString(bound)));
  }

  /** Stores bytes. They are never interpreted. */
  public Txn put(String key, Bytes value) {
    return step(new Statement.Put(KeyPath.parse(key), new Expression.Literal(value)));
  }

  /** Stores text as UTF-8. It is never interpreted. */
  public Txn put(String key, String value) {
    return put(key, Bytes.utf8(value));
  }

  /** Stores the result of a call, such as {@code sum(a/b,"5")}. */
  public Txn compute(String key, String call) {
    return step(new Statement.Put(KeyPath.parse(key), TypedText.call(call)));
  }

  /** Computes a call without storing its result. */
  public Txn run(String call) {
    return step(new Statement.Run(TypedText.call(call)));
  }

  /** Deletes a key's value, and leaves the keys beneath it. */
  public Txn delete(String key) {
    return step(new Statement.Delete(KeyPath.parse(key), false));
  }

  /** Deletes a key's value and all beneath it. The root is refused: see {@link #deleteAll}. */
  public Txn deleteTree(String key) {
    Statement delete = new Statement.Delete(KeyPath.parse(key), true);
    TypedText.refuseWholeTree(delete, "deleteAll()");
    return step(delete);
  }

  /** Deletes every value of the whole tree. */
  public Txn deleteAll() {
    return step(new Statement.Delete(KeyPath.ROOT, true));
  }

  /** Makes a name stand for a WebAssembly module, and yields the module's SHA-256 in hex. */
  public Txn deploy(String name, Bytes module) {
    return step(new Statement.Deploy(name, module));
  }

  /** Removes a function's name. */
  public Txn removeFunction(String name) {
    return step(new Statement.RemoveFunction(name));
  }

  /** Makes the steps that follow the ones to run if a condition does not hold. */
  public Txn otherwise() {
    return new Txn(command, true);
  }

  /**
   * Names the transaction. For at least 24 hours, a repeat by the same signing key gets the first
   * outcome and has no effect.
   */
  public Txn requestId(String id) {
    return new Txn(command.withRequestId(id), inOtherwise);
  }

  /**
   * Lets the functions that it calls write at and beneath a key with the signer's grants. Without
   * this, a function writes only where its code has a grant. It needs rules 2.
   */
  public Txn lend(String prefix) {
    return new Txn(
        command.withTerms(command.terms().lending(CallTerms.prefix(prefix))), inOtherwise);
  }

  /**
   * States which code is meant by a function's name, as a SHA-256 in hex. Without this, it is the
   * code that the profile last used.
   */
  public Txn code(String name, String hash) {
    return new Txn(command.withTerms(command.terms().meaning(name, Hash.parse(hash))), inOtherwise);
  }

  Command command() {
    return command;
  }

  private Txn guard(String key, Guard.Test test, Bytes operand) {
    return with(
        plus(command.guards(), new Guard(KeyPath.parse(key), test, operand)),
        command.then(),
        command.otherwise());
  }

  private Txn step(Statement step) {
    return inOtherwise
        ? with(command.guards(), command.then(), plus(command.otherwise(), step))
        : with(command.guards(), plus(command.then(), step), command.otherwise());
  }

  private Txn with(List<Guard> guards, List<Statement> then, List<Statement> otherwise) {
    return new Txn(
        new Command(guards, then, otherwise, command.fuel(), command.requestId(), command.terms()),
        inOtherwise);
  }

  private static <T> List<T> plus(List<T> list, T item) {
    return Stream.concat(list.stream(), Stream.of(item)).toList();
  }

  @Override
  public String toString() {
    return command.toString();
  }
}
