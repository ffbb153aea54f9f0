package io.quorate.cli.data;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.CallOptions;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.WriteAction;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TxnLanguage;
import io.quorate.protocol.tx.TypedText;
import io.quorate.proxy.chain.ProvedWrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "txn",
    description = {
      "Apply several steps all or not at all: --then if every --if holds, and otherwise --else.",
      "If a condition fails and there is no --else, nothing changes and the exit code is 1."
    },
    footer = {
      "  quorate txn --if 'a>=5' --then 'a=sum(a,\"-5\")' --then 'b=sum(b,\"5\")'",
      "  quorate txn --if 'absent(lock)' --then lock=me --else 'get(lock)'"
    })
public final class TxnCommand extends WriteAction {
  @Option(
      names = "--if",
      order = 1,
      paramLabel = "COND",
      description = "KEY=VALUE, KEY!=VALUE, KEY<N (or <=, >, >=), absent(KEY) or present(KEY).")
  List<String> conditions = new ArrayList<>();

  @Option(
      names = "--force",
      order = 6,
      description = "Allow the step 'del -r /', which deletes the whole tree.")
  boolean force;

  // These four only declare their options. The steps go to the two lists below, in the order typed.
  @Option(
      names = "--then",
      order = 2,
      paramLabel = "STEP",
      parameterConsumer = Steps.class,
      description = "KEY=TEXT, a call, 'del KEY' or 'del -r KEY'. Steps run in order.")
  List<String> thenOption = List.of();

  @Option(
      names = "--then-put",
      order = 3,
      arity = "2",
      paramLabel = "KEY VALUE",
      hideParamSyntax = true,
      parameterConsumer = Steps.class,
      description = "A step that stores VALUE as it is, and never interprets it.")
  List<String> thenPutOption = List.of();

  @Option(
      names = "--else",
      order = 4,
      paramLabel = "STEP",
      parameterConsumer = Steps.class,
      description = "A step to run if a condition does not hold.")
  List<String> elseOption = List.of();

  @Option(
      names = "--else-put",
      order = 5,
      arity = "2",
      paramLabel = "KEY VALUE",
      hideParamSyntax = true,
      parameterConsumer = Steps.class,
      description = "As --then-put, if a condition does not hold.")
  List<String> elsePutOption = List.of();

  @Mixin CallOptions calls = new CallOptions();

  private final List<List<String>> then = new ArrayList<>();
  private final List<List<String>> otherwise = new ArrayList<>();

  /** Takes a step's one or two words, whatever they look like. */
  static final class Steps implements CommandLine.IParameterConsumer {
    // The parser's interface has this type.
    @SuppressWarnings("JdkObsolete")
    @Override
    public void consumeParameters(
        Stack<String> rest,
        CommandLine.Model.ArgSpec option,
        CommandLine.Model.CommandSpec command) {
      String name = ((CommandLine.Model.OptionSpec) option).longestName();
      if (rest.size() < option.arity().max()) {
        throw new CommandLine.ParameterException(
            command.commandLine(), name + " needs " + option.paramLabel() + ".");
      }
      TxnCommand txn = (TxnCommand) command.userObject();
      (name.startsWith("--then") ? txn.then : txn.otherwise)
          .add(name.endsWith("-put") ? List.of(rest.pop(), rest.pop()) : List.of(rest.pop()));
    }
  }

  @Override
  protected Command command() {
    if (then.isEmpty() && otherwise.isEmpty()) {
      throw new InputException("Give a step, with --then or --else.");
    }
    if (conditions.isEmpty() && !otherwise.isEmpty()) {
      throw new InputException("Without an --if, the --else could never run.");
    }
    return calls.applyTo(
        new Command(
            conditions.stream().map(TxnLanguage::condition).toList(),
            then.stream().map(this::step).toList(),
            otherwise.stream().map(this::step).toList(),
            Command.AUTOMATIC));
  }

  private Statement step(List<String> words) {
    Statement step =
        words.size() == 1
            ? TxnLanguage.step(words.get(0))
            : new Statement.Put(
                KeyPath.parse(words.get(0)), new Expression.Literal(Bytes.utf8(words.get(1))));
    if (!force) {
      TypedText.refuseWholeTree(step, "--force");
    }
    return step;
  }

  @Override
  protected Exit show(ProvedWrite written, Report report) {
    report.text("BRANCH", written.outcome().otherwise() ? "else" : "then");
    ArrayNode results = report.json().putArray("results");
    List<Bytes> values =
        written.command().shown(written.outcome()).stream().map(Map.Entry::getValue).toList();
    for (Bytes value : values) {
      Json.putValue(results.addObject(), "value", value);
      report.line("INFO", value);
    }
    report.raw(values.isEmpty() ? Bytes.EMPTY : values.get(values.size() - 1));
    report.proof(written.provedBy());
    return written.outcome().isSkipped()
        ? report.bad(Exit.REJECTED, "A condition did not hold, so nothing was changed.")
        : report.ok();
  }
}
