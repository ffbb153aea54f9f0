package io.quorate.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.TxnLanguage;
import io.quorate.proxy.Written;
import io.quorate.proxy.files.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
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
final class TxnCommand extends WriteAction {
  @Option(
      names = "--if",
      order = 1,
      paramLabel = "COND",
      description = "KEY=VALUE, KEY!=VALUE, KEY<N (or <=, >, >=), absent(KEY) or present(KEY).")
  List<String> conditions = new ArrayList<>();

  @Option(
      names = "--then",
      order = 2,
      paramLabel = "STMT",
      description = "KEY=TEXT, a call, 'del KEY' or 'del -r KEY'. Steps run in order.")
  List<String> then = new ArrayList<>();

  @Option(
      names = "--else",
      order = 3,
      paramLabel = "STMT",
      description = "A step to run if a condition does not hold.")
  List<String> otherwise = new ArrayList<>();

  @Override
  Command command() {
    if (then.isEmpty() && otherwise.isEmpty()) {
      throw new InputException("Give a step, with --then or --else.");
    }
    if (conditions.isEmpty() && !otherwise.isEmpty()) {
      throw new InputException("Without an --if, the --else could never run.");
    }
    return new Command(
        conditions.stream().map(TxnLanguage::condition).toList(),
        then.stream().map(TxnLanguage::step).toList(),
        otherwise.stream().map(TxnLanguage::step).toList(),
        Command.AUTOMATIC);
  }

  @Override
  Exit show(Written written, Report report) {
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
    return written.outcome().otherwise() && otherwise.isEmpty()
        ? report.bad(Exit.REJECTED, "A condition did not hold, so nothing was changed.")
        : report.ok();
  }
}
