package io.quorate.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.state.KeyPath;
import io.quorate.proxy.Answers;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.shards.Cut;
import io.quorate.proxy.shards.Tree;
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
final class Get extends ReadAction {
  @Parameters(arity = "1..*", paramLabel = "KEY", description = "A path such as a/b.")
  List<String> paths = new ArrayList<>();

  @Option(
      names = "--ics23",
      order = 13,
      description = "Print JSON with the key's proof in the standard form of ICS-23.")
  boolean ics23;

  @Mixin ReceiptOption receipt = new ReceiptOption();

  @Override
  Report.Form form() {
    return ics23 ? Report.Form.JSON : super.form();
  }

  @Override
  Exit answer(Report report) {
    List<KeyPath> keys = paths.stream().map(KeyPath::parse).toList();
    if ((keys.size() > 1 && (raw || ics23)) || (raw && ics23)) {
      throw new InputException(
          "--raw and --ics23 each take one key, and exclude each other. For several keys, use"
              + " --json.");
    }
    receipt.check();
    try (Tree tree = open()) {
      Cut snapshot = cut(when -> tree.values(when, keys), report);
      List<Snapshot.Item> items = snapshot.items(keys);
      if (items.size() == 1) {
        Optional.ofNullable(items.get(0).value()).ifPresent(value -> report.value("RESULT", value));
      } else {
        showAll(items, report);
      }
      receipt.save(() -> snapshot.receiptOfValues(keys), report);
      report.proof(snapshot);
      if (ics23) {
        report.json().setAll(Answers.ics23(snapshot.only(), keys.get(0)));
      }
      String absent =
          items.stream()
              .filter(item -> item.value() == null)
              .map(Get::absence)
              .collect(joining(" "));
      return absent.isEmpty() ? report.ok() : report.bad(Exit.ABSENT, absent);
    }
  }

  private static void showAll(List<Snapshot.Item> items, Report report) {
    ArrayNode values = report.json().putArray("values");
    for (Snapshot.Item item : items) {
      values.add(Answers.item(item));
      report.line("KEY", Printable.of(item.key().toString()));
      Optional.ofNullable(item.value()).ifPresent(value -> report.line("RESULT", value));
    }
  }

  private static String absence(Snapshot.Item item) {
    return Printable.word(item.key().toString())
        + (item.entry().exists()
            ? " is proved to have no value. It has keys beneath it, which 'quorate ls' lists."
            : " is proved absent.");
  }
}
