package io.quorate.machine;

import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import java.util.List;
import java.util.stream.Stream;

/** Finds the user functions that a command's text calls. */
public final class FunctionCalls {
  private FunctionCalls() {}

  /** Returns the name of each call, in both branches and in order. */
  public static List<String> in(Command command) {
    return command
        .statements()
        .flatMap(step -> step.computation().stream())
        .flatMap(FunctionCalls::in)
        .toList();
  }

  private static Stream<String> in(Expression expression) {
    return expression instanceof Expression.Call call
        ? Stream.concat(
            Stream.of(call.name()).filter(name -> Operation.named(name) == null),
            call.arguments().stream().flatMap(FunctionCalls::in))
        : Stream.empty();
  }
}
