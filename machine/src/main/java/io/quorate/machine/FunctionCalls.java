package io.quorate.machine;

import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Statement;
import java.util.ArrayList;
import java.util.List;

/** Finds the user functions that a command's text calls. */
public final class FunctionCalls {
  private FunctionCalls() {}

  /** Returns the name of each call, in both branches and in order. */
  public static List<String> in(Command command) {
    List<String> names = new ArrayList<>();
    for (List<Statement> branch : List.of(command.then(), command.otherwise())) {
      for (Statement step : branch) {
        step.computation().ifPresent(expression -> collect(expression, names));
      }
    }
    return List.copyOf(names);
  }

  private static void collect(Expression expression, List<String> names) {
    if (expression instanceof Expression.Call call) {
      if (Operation.named(call.name()) == null) {
        names.add(call.name());
      }
      call.arguments().forEach(argument -> collect(argument, names));
    }
  }
}
