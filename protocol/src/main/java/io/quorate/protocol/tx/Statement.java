package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.KeyPath;

/** One step of a command. Each yields a value, which may be empty. */
public sealed interface Statement {
  /** Returns the value to show for the statement, given what it yielded. */
  default Bytes shown(Bytes yielded) {
    return this instanceof Put put && put.value() instanceof Expression.Literal literal
        ? literal.value()
        : yielded;
  }

  /** Yields the new value, unless that is a literal: the caller has it already. */
  record Put(KeyPath key, Expression value) implements Statement {
    public Put {
      if (key.isRoot()) {
        throw new InputException(
            "The root of the tree cannot have a value. Name a key beneath it.");
      }
    }

    @Override
    public String toString() {
      return Printable.of(key.toString()) + "=" + value;
    }
  }

  /** Yields how many values it removed. */
  record Delete(KeyPath key, boolean recursive) implements Statement {
    @Override
    public String toString() {
      return (recursive ? "del -r " : "del ") + Printable.of(key.toString());
    }
  }

  /** Yields the expression's value. */
  record Run(Expression expression) implements Statement {
    @Override
    public String toString() {
      return "run " + expression;
    }
  }

  /**
   * A statement that takes effect once enough admins have sent it. It yields how many more must.
   */
  sealed interface Admin extends Statement {}

  record Grant(PublicKey holder, KeyPath prefix) implements Admin {
    @Override
    public String toString() {
      return "grant " + holder + " " + Printable.of(prefix.toString());
    }
  }

  record Revoke(PublicKey holder, KeyPath prefix) implements Admin {
    @Override
    public String toString() {
      return "revoke " + holder + " " + Printable.of(prefix.toString());
    }
  }
}
