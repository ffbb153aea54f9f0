package io.quorate.cli.data;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.ReceiptOption;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.TreeClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "get",
    description =
        "Read values with their proof, at one height of each shard. If one is proved absent, the"
            + " exit code is 3.",
    footer = {
      "  quorate get a/b",
      "  quorate get a/b a/c --height 2 --receipt values.json",
      "  quorate get logo --raw > logo.png"
    })
public final class GetCommand extends ReadAction {
  @Parameters(arity = "1..*", paramLabel = "KEY", description = "A path such as a/b.")
  List<String> paths = new ArrayList<>();

  @Option(
      names = "--ics23",
      order = 13,
      description = "Print JSON with the key's proof in the standard form of ICS-23.")
  boolean ics23;

  @Mixin ReceiptOption receipt = new ReceiptOption();

  @Override
  protected Report.Form form() {
    return ics23 ? Report.Form.JSON : super.form();
  }

  @Override
  protected Exit answer(Report report) {
    List<KeyPath> keys = paths.stream().map(KeyPath::parse).toList();
    if ((keys.size() > 1 && (raw || ics23)) || (raw && ics23)) {
      throw new InputException(
          "--raw and --ics23 each take one key, and exclude each other. For several keys, use"
              + " --json.");
    }
    receipt.check();
    try (TreeClient tree = open()) {
      ConsistentCut state = cut(consistency -> tree.values(consistency, keys), report);
      List<ProvedState.Item> items = state.items(keys);
      if (items.size() == 1) {
        Optional.ofNullable(items.get(0).value()).ifPresent(value -> report.value("RESULT", value));
      } else {
        showAll(items, report);
      }
      receipt.save(() -> state.receiptOfValues(keys), report);
      report.proof(state);
      if (ics23) {
        report.json().setAll(Answers.ics23(state.only(), keys.get(0)));
      }
      String absent =
          items.stream()
              .filter(item -> item.value() == null)
              .map(GetCommand::absence)
              .collect(joining(" "));
      return absent.isEmpty() ? report.ok() : report.bad(Exit.ABSENT, absent);
    }
  }

  private static void showAll(List<ProvedState.Item> items, Report report) {
    ArrayNode values = report.json().putArray("values");
    for (ProvedState.Item item : items) {
      values.add(Answers.item(item));
      report.line("KEY", Printable.of(item.key().toString()));
      Optional.ofNullable(item.value()).ifPresent(value -> report.line("RESULT", value));
    }
  }

  private static String absence(ProvedState.Item item) {
    return Printable.word(item.key().toString())
        + (item.entry().exists()
            ? " is proved to have no value. It has keys beneath it, which 'quorate ls' lists."
            : " is proved absent.");
  }
}
