package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Receipt;
import io.quorate.discovery.AgentSettings;
import io.quorate.discovery.Topology;
import io.quorate.machine.Block;
import io.quorate.machine.Executed;
import io.quorate.machine.Machine;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.tx.Transaction;
import io.quorate.proxy.discovery.Announcement;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.ShardProfiles;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Opens what a real tree of two shards, with a directory, left at version 1 of every format. */
class FrozenShardsIT {
  private static final Path SAMPLES =
      User.CHECKOUT.resolve("acceptance/src/test/resources/frozen/shards");

  @Test
  void bothChainsReplayWithTheirSteps() {
    Set<ShardStep.Kind> kinds = new HashSet<>();
    for (int shard : List.of(1, 2)) {
      Executed last =
          Executed.unchanged(
              GenesisFile.parse(SAMPLES.resolve("genesis-" + shard + ".json")).state());
      long height = 0;
      for (JsonNode block :
          JsonFile.<JsonNode>read(
              SAMPLES.resolve("chain-" + shard + ".json"), "chain", json -> json)) {
        assertThat(List.of(last.state().hash().bytes(), last.resultsHash().bytes()))
            .containsExactly(Json.hex(block, "app_hash"), Json.hex(block, "last_results_hash"));
        List<Bytes> transactions = Json.list(block, "txs", tx -> Json.base64Value(tx, "txs"));
        transactions.stream()
            .map(Transaction::decode)
            .filter(ShardStep.class::isInstance)
            .forEach(step -> kinds.add(((ShardStep) step).kind()));
        last =
            Machine.execute(
                last.state(), new Block(++height, Json.time(block, "time"), transactions));
      }
    }
    assertThat(kinds)
        .contains(
            ShardStep.Kind.PREPARE,
            ShardStep.Kind.DECIDE,
            ShardStep.Kind.FINISH,
            ShardStep.Kind.FORGET,
            ShardStep.Kind.RECEIVE,
            ShardStep.Kind.LEARN);
  }

  @Test
  void aReceiptOfBothVerifiesFromEitherGenesis() {
    for (String genesis : List.of("genesis-1.json", "genesis-2.json")) {
      assertThat(
              String.join(
                  " ",
                  Receipt.read(SAMPLES.resolve("values.json")).verify(SAMPLES.resolve(genesis))))
          .contains("\"a/x\" had the value \"7\"", "\"b/x\" had the value \"8\"");
    }
  }

  @Test
  void theProfilesAndTheDirectorysFilesOpen() {
    Path profile = SAMPLES.resolve("profiles/local.json");
    assertThat(new ShardProfiles(profile).files())
        .map(file -> Profile.read(file).trust())
        .containsExactly(
            GenesisFile.trust(SAMPLES.resolve("genesis-1.json")),
            GenesisFile.trust(SAMPLES.resolve("genesis-2.json")));
    Topology.Group group = Topology.read(SAMPLES.resolve("network.json")).groups().get(0);
    assertThat(AgentSettings.read(SAMPLES.resolve("directory.json")).aggregators())
        .isEqualTo(Profile.read(profile).aggregators())
        .containsExactly(group.aggregators().get(0).address());
    assertThat(
            JsonFile.<Announcement>read(
                    SAMPLES.resolve("card.json"),
                    "card",
                    json -> Announcement.open(json, group.nodes()::contains))
                .value("region"))
        .contains("eu-west");
  }
}
