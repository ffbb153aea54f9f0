package io.quorate.protocol.tx;

import static java.util.stream.Collectors.joining;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.CommandText;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import java.util.List;
import java.util.regex.Pattern;

/** Something that has a value. Its {@code toString} is the language's text, for display. */
public sealed interface Expression {
  /** Returns how deep calls nest in it. */
  default int depth() {
    return 0;
  }

  record Literal(Bytes value) implements Expression {
    public Literal {
      Limits.check("The value", value.size(), "bytes", Limits.VALUE_BYTES);
    }

    @Override
    public String toString() {
      return CommandText.quoted(value);
    }
  }

  /** The value of a key. */
  record Key(KeyPath path) implements Expression {
    @Override
    public String toString() {
      return path.word();
    }
  }

  record Call(String name, List<Expression> arguments) implements Expression {
    static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*+");

    public Call {
      arguments = List.copyOf(arguments);
      checkName(name);
      Limits.check("The call", arguments.size(), "arguments", Limits.CALL_ARGUMENTS);
      checkDepth(depthOver(arguments));
    }

    public static void checkName(String name) {
      if (!NAME.matcher(name).matches()) {
        throw new InputException(
            "The name of an operation or a function is letters, digits and _, with no digit first,"
                + " not %s.",
            Printable.brief(name));
      }
      Limits.check("The operation's name", name.length(), "bytes", Limits.OPERATION_NAME_BYTES);
    }

    static void checkDepth(int depth) {
      Limits.check("The expression", depth, "nested calls", Limits.CALL_DEPTH);
    }

    private static int depthOver(List<Expression> arguments) {
      return 1 + arguments.stream().mapToInt(Expression::depth).max().orElse(0);
    }

    @Override
    public int depth() {
      return depthOver(arguments);
    }

    @Override
    public String toString() {
      return arguments.stream().map(Expression::toString).collect(joining(",", name + "(", ")"));
    }
  }
}
