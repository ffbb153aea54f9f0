package io.quorate.cli.local;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.SigningKey;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.proxy.rpc.NodeAddress;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One node's folder. It is the engine's home too, with our store inside the engine's data. */
public record NodeHome(Path folder) {
  private static final int VERSION = 1;

  public NodeHome {
    folder = folder.toAbsolutePath().normalize();
  }

  public String name() {
    return String.valueOf(folder.getFileName());
  }

  public Path genesis() {
    return folder.resolve("config/genesis.json");
  }

  public Path store() {
    return folder.resolve("data/quorate.db");
  }

  public boolean exists() {
    return Files.exists(settings());
  }

  public Ports ports() {
    if (!exists()) {
      throw new InputException(
          "There is no node in %s. Make one with 'quorate node init'.", folder);
    }
    return Json.read(
        settings(),
        "node's settings",
        json -> {
          Json.checkVersion(json, VERSION);
          return new Ports((int) Json.number(json, "basePort"));
        });
  }

  public NodeAddress rpc() {
    return NodeAddress.loopback(ports().rpc());
  }

  /** Writes all but the genesis. */
  void create(Ports ports, SigningKey validator, SigningKey peer, List<String> otherPeers) {
    String config = Templates.read("config.toml");
    for (var setting :
        Map.of(
                "name",
                name().replaceAll("[^A-Za-z0-9._-]", "_"),
                "peers",
                String.join(",", otherPeers),
                "p2p",
                "127.0.0.1:" + ports.p2p(),
                "rpc",
                "127.0.0.1:" + ports.rpc(),
                "abci",
                "127.0.0.1:" + ports.abci())
            .entrySet()) {
      config = config.replace("${" + setting.getKey() + "}", setting.getValue());
    }
    Disk.write(folder.resolve("config/config.toml"), config);
    Disk.write(
        folder.resolve("config/priv_validator_key.json"),
        withPrivateKey(EngineJson.identity(validator.publicKey()), validator));
    Disk.write(folder.resolve("config/node_key.json"), withPrivateKey(Json.object(), peer));
    Disk.write(settings(), Json.object().put("version", VERSION).put("basePort", ports.base()));
  }

  /** Clears the engine's blocks and our store, and begins the given chain. */
  void begin(JsonNode genesis) {
    Disk.delete(folder.resolve("data"));
    Disk.write(
        folder.resolve("data/priv_validator_state.json"),
        Json.object().put("height", "0").put("round", 0).put("step", 0));
    Disk.write(genesis(), genesis);
  }

  /** Returns the arguments of {@code java} that run this node. */
  public List<String> nodeArguments() {
    try {
      String jar =
          Path.of(NodeHome.class.getProtectionDomain().getCodeSource().getLocation().toURI())
              .toString();
      return List.of("-jar", jar, "node", "--dir", folder.toString());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  public List<String> engineArguments() {
    return List.of("node", "--home", folder.toString());
  }

  public Daemon app() {
    return new Daemon(folder, "app");
  }

  public Daemon engine() {
    return new Daemon(folder, "engine");
  }

  public boolean isRunning() {
    return app().process().isPresent() && engine().process().isPresent();
  }

  /** Whether it was started and not stopped since. Its processes may have died. */
  boolean wasStarted() {
    return Files.exists(app().pidFile()) || Files.exists(engine().pidFile());
  }

  private Path settings() {
    return folder.resolve("config/quorate.json");
  }

  private static JsonNode withPrivateKey(ObjectNode json, SigningKey key) {
    json.putObject("priv_key")
        .put("type", "tendermint/PrivKeyEd25519")
        .put("value", key.seed().append(key.publicKey().bytes()).base64());
    return json;
  }
}
