package io.quorate.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.output.Overview;
import io.quorate.proxy.tree.TreeClient;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "chain",
    description = "Show the last blocks that have transactions, verified, with the newest first.",
    footer = {"  quorate chain", "  quorate chain --last 5 --height 120 --json"})
public final class ChainCommand extends ClientAction {
  private static final int SHOWN_CHARACTERS = 200;

  @Option(
      names = "--last",
      order = 1,
      paramLabel = "N",
      description = "How many blocks to show (default: 50).")
  int last = 50;

  @Option(
      names = "--height",
      order = 2,
      paramLabel = "H",
      description = "Go back from this block, not the newest.")
  @Nullable Long height;

  @Override
  protected Exit run(Report report) {
    if (last < 1) {
      throw new InputException("--last must be 1 or more, not %d.", last);
    }
    try (TreeClient tree = open()) {
      ChainClient chain = tree.main();
      ProvedState state = height == null ? chain.read() : chain.readAt(height);
      ArrayNode blocks = report.json().put("height", state.height()).putArray("blocks");
      if (!Overview.blocks(chain, state, last, json ? blocks::add : block -> show(block, report))) {
        report.text("NOTE", "There are earlier blocks, which the nodes say that they have pruned.");
      }
      report.proof(state.header());
      return report.ok();
    }
  }

  private static void show(JsonNode block, Report report) {
    report.item(
        "BLOCK",
        block.path("height")
            + " "
            + Json.time(block, "time").truncatedTo(ChronoUnit.MILLIS)
            + " "
            + block.path("hash").asText());
    for (JsonNode transaction : block.path("transactions")) {
      String source =
          transaction.has("step")
              ? transaction.path("step").asText()
              : transaction.path("commands").isEmpty()
                  ? transaction.path("bytes") + " bytes"
                  : transaction.path("id").asText("plain text");
      report.line(
          "  TX",
          transaction.path("outcome").asText()
              + ", "
              + source
              + (transaction.hasNonNull("signer")
                  ? ", signed by " + transaction.path("signer").asText().substring(0, 12) + "..."
                  : ""));
      for (int i = 0; i < transaction.path("commands").size(); i++) {
        String text = transaction.path("commands").path(i).asText();
        report.line(
            "    COMMAND",
            text.length() <= SHOWN_CHARACTERS ? text : text.substring(0, SHOWN_CHARACTERS) + "...");
        if (!transaction.path("outcomes").path(i).equals(transaction.path("outcome"))) {
          report.line("      OUTCOME", transaction.path("outcomes").path(i).asText());
        }
      }
    }
  }
}
