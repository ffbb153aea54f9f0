package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.judge.JudgeServer;
import io.quorate.judge.JudgeSettings;
import io.quorate.monitor.Incident;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.state.Succession;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.profile.VerdictFiles;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.store.SnapshotFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens what real disputes left, at version 1 of every format. */
class FrozenDisputesIT {
  private static final Path SAMPLES =
      User.CHECKOUT.resolve("acceptance/src/test/resources/frozen/disputes");

  @ParameterizedTest
  @CsvSource({
    "outlived,split faulty-minority unreachable false-accusation",
    "equivocation,fork double-signing"
  })
  void aDocketOpensAndEveryVerdictOnItVerifies(String name, String kinds, @TempDir Path folder) {
    Path genesis = SAMPLES.resolve(name + "/genesis.json");
    Disk.copy(SAMPLES.resolve(name + "/docket.db"), folder.resolve("docket.db"));
    try (JudgeServer server =
            new JudgeServer(
                new JudgeSettings(folder, "127.0.0.1", 0, List.of(genesis), Set.of(), null));
        JudgeClient judge =
            new JudgeClient(
                NodeAddress.loopback(server.port()),
                User.PATIENCE,
                RpcCredentials.NONE,
                Environment.SYSTEM)) {
      assertThat(judge.cases(Map.of()))
          .extracting(
              found -> judge.verdict(found).verify(GenesisFile.trust(genesis)).kind().label())
          .containsOnly(kinds.split(" "));
    }
  }

  @Test
  void aRecoveryStillProvesItself() throws IOException {
    Path folder = SAMPLES.resolve("recovery");
    VerdictFile file = VerdictFiles.read(folder.resolve("verdict.json"));
    Verdict verdict = file.verify(GenesisFile.trust(folder.resolve("old-genesis.json")));
    Succession succession = GenesisFile.succession(folder.resolve("genesis.json")).orElseThrow();
    assertThat(succession)
        .isEqualTo(
            new Succession(
                file.chainId(),
                verdict.block().height(),
                verdict.right().orElseThrow().appHash(),
                file.digest()));
    try (InputStream in = Files.newInputStream(folder.resolve("state.snapshot"))) {
      SnapshotFile.check(in, succession.root());
    }
  }

  @Test
  void aNodesFilesAndAProfileOpen() {
    NodeHome node = new NodeHome(SAMPLES.resolve("node"));
    assertThat(node.settings().peers()).hasSize(3);
    assertThat(node.settings().judge()).isNotNull();
    assertThat(node.repairedThrough()).isPositive();
    assertThat(Incident.read(node.monitor()).orElseThrow().disagreement()).isTrue();
    Safeguards safeguards = Profile.read(SAMPLES.resolve("profile.json")).safeguards();
    assertThat(safeguards.witnesses()).hasSize(1);
    assertThat(safeguards.firstFalseHeader()).isLessThan(Long.MAX_VALUE);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aProfilesCredentialIsForItsNodesAndTheirJudge(int version) {
    assertThat(
            Profile.read(SAMPLES.resolveSibling("credentials/version-" + version + ".json"))
                .credentials()
                .logins())
        .containsOnlyKeys("https://127.0.0.1:1", "https://127.0.0.2:1", "https://127.0.0.1:2")
        .containsValue("app:guards nothing");
  }
}
