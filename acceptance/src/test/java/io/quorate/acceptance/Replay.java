package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.machine.Block;
import io.quorate.machine.Executed;
import io.quorate.machine.Machine;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.trie.Trie;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;

/**
 * Runs the recorded chain in a process of its own, and prints its defaults and each block's two
 * hashes.
 */
public final class Replay {
  private Replay() {}

  public static void main(String[] arguments) {
    Path samples = Path.of(arguments[0]);
    StringBuilder out =
        new StringBuilder(
            Locale.getDefault()
                + " "
                + TimeZone.getDefault().getID()
                + " "
                + Charset.defaultCharset()
                + "\n");
    Trie state = GenesisFile.parse(samples.resolve("cluster/genesis.json")).state();
    List<JsonNode> blocks = blocks(samples);
    for (JsonNode block : blocks.subList(0, blocks.size() - 1)) {
      JsonNode header = block.at("/signed_header/header");
      Executed executed =
          Machine.execute(
              state,
              new Block(
                  Json.number(header, "height"),
                  Json.time(header, "time"),
                  Json.list(block, "txs", tx -> Json.base64Value(tx, "txs")),
                  Json.number(header.path("version"), "app")));
      state = executed.state();
      out.append(state.hash()).append(' ').append(executed.resultsHash()).append('\n');
    }
    System.out.writeBytes(out.toString().getBytes(UTF_8));
    System.out.flush();
  }

  static ValidatorSet validators(Path samples) {
    return GenesisFile.roster(samples.resolve("cluster/genesis.json")).set();
  }

  static List<JsonNode> blocks(Path samples) {
    return JsonFile.read(
        samples.resolve("chain.json"), "chain", json -> json.valueStream().toList());
  }
}
