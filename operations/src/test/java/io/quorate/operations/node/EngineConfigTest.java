package io.quorate.operations.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.node.peers.PeerAddress;
import io.quorate.operations.host.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineConfigTest {
  private static final String ID = "a".repeat(40);

  @TempDir private Path folder;

  @Test
  void aLocalClusterKeepsItsShortTimeouts() {
    EngineConfig config = written("127.0.0.1", ID + "@127.0.0.1:26756");
    assertThat(config.hasRemotePeers()).isFalse();
    assertThat(config.file()).content().contains("timeout_propose = \"1s\"");
  }

  @Test
  void timeoutsAreLengthenedOnceForPeersOnOtherMachines() throws IOException {
    EngineConfig config = written("router.example:30656", ID + "@bolt.example:26656");
    assertThat(List.of(config.listening().port(), config.externalPort()))
        .containsExactly(26_656, 30_656);
    assertThat(config.file()).content().contains("timeout_propose = \"4s\"");

    Files.writeString(config.file(), Files.readString(config.file()).replace("\"4s\"", "\"1s\""));
    config.prepareForRemotePeers();
    assertThat(config.file()).content().contains("timeout_propose = \"1s\"");
  }

  @Test
  void aFileIsReadAsOperatorsWriteItAndGetsWhatItLacks() throws IOException {
    EngineConfig config =
        new EngineConfig(
            Files.writeString(
                folder.resolve("config.toml"),
                "  [p2p] # ours\r\n    persistent_peers = '''\r\n"
                    + ID
                    + "@bolt:1,\r\n "
                    + ID
                    + "@[::1]:2'''\r\n"));
    config.prepareForRemotePeers();
    assertThat(config.peers())
        .containsExactly(new PeerAddress(ID, "bolt", 1), new PeerAddress(ID, "::1", 2));
    assertThat(config.file())
        .content()
        .startsWith("filter_peers = false")
        .contains("external_address", "allow_duplicate_ip");

    Files.writeString(config.file(), "[p2p]\nladdr = tcp://0.0.0.0:1\n");
    assertThatThrownBy(config::peers).hasMessageContainingAll("not valid TOML", "line 2");
  }

  private EngineConfig written(String host, String peer) {
    EngineConfig config = new EngineConfig(folder.resolve("config.toml"));
    config.write("node", new Ports(Ports.ENGINE_DEFAULT), host, List.of(peer));
    return config;
  }
}
