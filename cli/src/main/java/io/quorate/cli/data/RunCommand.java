package io.quorate.cli.data;

import io.quorate.cli.common.CallOptions;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.StatementAction;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TypedText;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "run",
    description = {
      "Have every node compute a call, and verify the result.",
      "Operations: get (or copy), increment, sum, factorial, hiersum, and what 'quorate fn ls'"
          + " lists."
    },
    footer = {"  quorate run 'factorial(a/b)'", "  quorate run 'sum(a/b, factorial(\"25\"))'"})
public final class RunCommand extends StatementAction {
  @Parameters(
      paramLabel = "EXPR",
      description = "A call. Its arguments are keys, quoted values or calls.")
  String call = "";

  @Mixin CallOptions calls = new CallOptions();

  @Override
  protected Command command() {
    return calls.applyTo(super.command());
  }

  @Override
  protected Statement statement() {
    return new Statement.Run(TypedText.call(call));
  }

  @Override
  protected Optional<String> show(Statement statement, Bytes yielded, Report report) {
    report.value("RESULT", yielded);
    return Optional.empty();
  }
}
