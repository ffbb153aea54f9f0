package io.quorate.cli.data;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.ReceiptOption;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.json.JsonRecord;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.TreeClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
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
      "  quorate get ledger/S000017 --field Amount --at 2026-06-30T23:59:59Z",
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

  @Option(
      names = "--field",
      order = 1,
      paramLabel = "NAME",
      description =
          "Print only this field of a value that is a JSON object. A receipt still holds the whole"
              + " value.")
  @Nullable String field;

  @Mixin ReceiptOption receipt = new ReceiptOption();

  @Override
  protected Report.Form form() {
    return ics23 ? Report.Form.JSON : super.form();
  }

  @Override
  protected Exit answer(Report report) {
    List<KeyPath> keys = paths.stream().map(KeyPath::parse).toList();
    if ((keys.size() > 1 && (raw || ics23)) || (raw && ics23) || (field != null && ics23)) {
      throw new InputException(
          "--raw and --ics23 each take one key, and --ics23 excludes --raw and --field. For several"
              + " keys, use --json.");
    }
    receipt.check();
    try (TreeClient tree = open()) {
      ConsistentCut state = cut(consistency -> tree.values(consistency, keys), receipt, report);
      List<ProvedState.Item> items = state.items(keys);
      if (items.size() == 1) {
        shown(items.get(0)).ifPresent(value -> report.value("RESULT", value));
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
              .filter(item -> shown(item).isEmpty())
              .map(this::absence)
              .collect(joining(" "));
      return absent.isEmpty() ? report.ok() : report.bad(Exit.ABSENT, absent);
    }
  }

  private Optional<Bytes> shown(ProvedState.Item item) {
    String name = field;
    return Optional.ofNullable(item.value())
        .flatMap(
            value ->
                name == null ? Optional.of(value) : JsonRecord.field(value, name).map(Bytes::utf8));
  }

  private void showAll(List<ProvedState.Item> items, Report report) {
    ArrayNode values = report.json().putArray("values");
    for (ProvedState.Item item : items) {
      ObjectNode one = Answers.item(item).without(List.of("value", "valueBase64"));
      shown(item).ifPresent(value -> Json.putValue(one, "value", value));
      values.add(one);
      report.line("KEY", Printable.of(item.key().toString()));
      shown(item).ifPresent(value -> report.line("RESULT", value));
    }
  }

  private String absence(ProvedState.Item item) {
    if (item.value() != null && field != null) {
      return Answers.noField(item.key(), item.value(), field);
    }
    return Printable.word(item.key().toString())
        + (item.entry().exists()
            ? " is proved to have no value. It has keys beneath it, which 'quorate ls' lists."
            : " is proved absent.");
  }
}
