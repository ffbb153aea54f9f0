package io.quorate.operations.node;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.discovery.AgentSettings;
import io.quorate.monitor.Incident;
import io.quorate.monitor.MonitorSettings;
import io.quorate.operations.host.Daemon;
import io.quorate.operations.host.EngineBinary;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Ports;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.state.Roster;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.LightClient;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.store.SnapshotFile;
import io.quorate.store.Store;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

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

  /** Returns where the first state is, if the genesis takes one over. */
  public Path snapshot() {
    return snapshotBeside(genesis());
  }

  /** Returns where the state is that a genesis takes over. */
  public static Path snapshotBeside(Path genesis) {
    return genesis.resolveSibling("state.snapshot");
  }

  /** Checks that the state which a genesis takes over, if any, lies beside it. */
  public static void checkSnapshotBeside(Path genesis) {
    GenesisFile.succession(genesis)
        .ifPresent(
            succession -> {
              Path snapshot = snapshotBeside(genesis);
              try (InputStream in = new BufferedInputStream(Files.newInputStream(snapshot))) {
                SnapshotFile.check(in, succession.root());
              } catch (IOException e) {
                throw Disk.failed("read", snapshot, e);
              } catch (InputException | VerificationException e) {
                throw new VerificationException(
                    Rule.PROOF_ROOT,
                    "%s is not the state that the genesis names. %s",
                    snapshot,
                    e.getMessage());
              }
            });
  }

  public Path agentFile() {
    return folder.resolve("config/directory.json");
  }

  /** Returns what it publishes in a directory, if it does. */
  public Optional<AgentSettings> agent() {
    return Optional.of(agentFile()).filter(Files::exists).map(AgentSettings::read);
  }

  public Path monitor() {
    return folder.resolve("data/monitor");
  }

  /** Returns where the node keeps a chain that another has taken over from. */
  public Path retired(String chainId) {
    return folder.resolve("retired").resolve(chainId.replaceAll("[^A-Za-z0-9_-]", "_"));
  }

  public boolean exists() {
    return Files.exists(settingsFile());
  }

  public NodeSettings settings() {
    if (!exists()) {
      throw new InputException(
          "There is no node in %s. Make one with 'quorate node init', or as a founder with 'quorate"
              + " node join'.",
          folder);
    }
    return NodeSettings.read(settingsFile());
  }

  public Ports ports() {
    return settings().ports();
  }

  /** Returns the key that signs the node's votes, claims and alarms. */
  public SigningKey validatorKey() {
    return readKey(validatorKeyFile(), "validator's key");
  }

  /** Returns the name under which the engine's peers know it. */
  public String peerId() {
    return readKey(peerKeyFile(), "node's key").publicKey().address().hex();
  }

  /** Returns the validators as the stopped node's newest state has them. */
  public Roster roster(Host host) {
    try (Store store = host.openStore(store())) {
      return store
          .newest()
          .map(newest -> Roster.of(newest.state()))
          .orElseGet(() -> GenesisFile.roster(genesis()));
    }
  }

  public EngineConfig config() {
    return new EngineConfig(folder.resolve("config/config.toml"));
  }

  /**
   * Has the engine fetch its first state from the peers, starting from their newest header that the
   * genesis leads to.
   */
  public void syncFromPeers(Host host) {
    NodeSettings settings = settings();
    try (NodePool peers =
        settings.connect(settings.peers(), ClientSettings.DEFAULT.timeout(), host)) {
      config().syncFrom(peers.ask(LightClient.from(GenesisFile.trust(genesis()))::newest));
    }
  }

  public Optional<Incident> incident() {
    try {
      return Incident.read(monitor());
    } catch (InputException clearedMeanwhile) {
      return Incident.read(monitor());
    }
  }

  public boolean isInDispute() {
    return incident().filter(Incident::isDispute).isPresent();
  }

  /** Returns the last height that a repair covers, or 0. */
  public long repairedThrough() {
    return !Files.exists(repairFile())
        ? 0
        : JsonFile.read(
            repairFile(),
            "note of a repair",
            json -> {
              Json.checkVersion(json, VERSION);
              return Json.number(json, "through");
            });
  }

  public void markRepaired(long through) {
    Disk.write(
        repairFile(),
        Json.object().put("version", VERSION).put("through", Math.max(through, repairedThrough())));
  }

  public void checkStopped(Host host) {
    // An engine that waits for its application has opened its stores, but no port.
    host.engineIn(folder)
        .ifPresent(
            process -> {
              throw new InputException(
                  "The node seems to be running: its engine is process %d. Stop both of its"
                      + " processes first.",
                  process);
            });
    ports()
        .firstTaken(host)
        .ifPresent(
            port -> {
              throw new InputException(
                  "The node seems to be running: port %d is taken. Stop both of its processes"
                      + " first.",
                  port);
            });
  }

  /**
   * Deletes the chunks of a state sync that was cut short. No engine uses them while its
   * application is stopped.
   */
  public void clearEngineChunks() {
    Path chunks = EngineBinary.temporaryFolder(folder);
    Disk.names(chunks, "").stream().map(chunks::resolve).forEach(Disk::delete);
  }

  /**
   * Has the engine forget its last block's outputs, and returns the height that it is then at. One
   * that runs is left alone.
   */
  public OptionalLong rollBackEngineIfStopped(Host host) {
    return host.engineIn(folder).isPresent()
        ? OptionalLong.empty()
        : OptionalLong.of(host.rollBackEngine(folder));
  }

  public AbciSocket abciSocket(Host host) {
    return new AbciSocket(this, host);
  }

  /** Returns how its monitor runs by its stored settings. */
  public MonitorSettings monitorSettings(Duration quorumTimeout) {
    NodeSettings stored = settings();
    return new MonitorSettings(
        monitor(),
        GenesisFile.trust(genesis()),
        rpc(),
        stored.peers(),
        stored.judge(),
        quorumTimeout,
        stored.credentials());
  }

  /** Returns the last height at which its key has voted. If that is lost, it may be any. */
  public long votedHeight() {
    return Files.exists(signerState())
        ? JsonFile.read(signerState(), "signer's state", json -> Json.number(json, "height"))
        : Long.MAX_VALUE;
  }

  public NodeAddress rpc() {
    return NodeAddress.loopback(ports().rpc());
  }

  /** Makes the keys that are not there yet. */
  public void ensureKeys(Host host) {
    if (!Files.exists(validatorKeyFile())) {
      SigningKey validator = host.environment().newKey();
      Disk.write(
          validatorKeyFile(),
          withPrivateKey(EngineJson.identity(validator.publicKey()), validator));
    }
    if (!Files.exists(peerKeyFile())) {
      Disk.write(peerKeyFile(), withPrivateKey(Json.object(), host.environment().newKey()));
    }
  }

  /** Writes all but the genesis. */
  public void create(NodeSettings settings, String p2pHost, List<String> otherPeers, Host host) {
    ensureKeys(host);
    config().write(name(), settings.ports(), p2pHost, otherPeers);
    settings.write(settingsFile());
    abciSocket(host).prepare();
  }

  /** Clears the engine's blocks and our store, and begins the given chain. */
  public void begin(JsonNode genesis) {
    Disk.delete(folder.resolve("data"));
    Disk.write(signerState(), unusedSigner());
    config().syncFromGenesis();
    Disk.write(genesis(), genesis);
  }

  /**
   * Clears the blocks and the store, but not what the key has signed, so that it cannot sign that
   * again.
   */
  public void erase() {
    if (!Files.exists(signerState())) {
      throw new InputException(
          "%s is lost, so nobody knows what this node's key has signed. Make a new node, or use"
              + " 'quorate node restore', which makes a new key.",
          signerState());
    }
    Path data = folder.resolve("data");
    Disk.names(data, "").stream()
        .map(data::resolve)
        .filter(path -> !path.equals(signerState()))
        .forEach(Disk::delete);
    config().syncFromGenesis();
  }

  public static JsonNode unusedSigner() {
    return Json.object().put("height", "0").put("round", 0).put("step", 0);
  }

  public Path signerState() {
    return folder.resolve("data/priv_validator_state.json");
  }

  public Path validatorKeyFile() {
    return folder.resolve("config/priv_validator_key.json");
  }

  Path peerKeyFile() {
    return folder.resolve("config/node_key.json");
  }

  /** As {@link #begin}, from a genesis file and the snapshot beside it. */
  public void join(Path genesis) {
    if (GenesisFile.succession(genesis).isPresent()) {
      Disk.copy(snapshotBeside(genesis), snapshot());
    }
    begin(GenesisFile.json(genesis));
  }

  /** Returns Quorate's arguments that run this node. */
  public List<String> nodeArguments() {
    return List.of("node", "--dir", folder.toString());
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

  public boolean isRunning(Host host) {
    return host.isRunning(app()) && host.isRunning(engine());
  }

  /** Whether it was started and not stopped since. Its processes may have died. */
  public boolean wasStarted() {
    return Files.exists(app().pidFile()) || Files.exists(engine().pidFile());
  }

  private Path repairFile() {
    return folder.resolve("data/repaired.json");
  }

  public Path settingsFile() {
    return folder.resolve("config/quorate.json");
  }

  private static SigningKey readKey(Path file, String kind) {
    return JsonFile.readSecret(
        file,
        kind,
        json -> {
          Bytes pair = Json.base64(json.path("priv_key"), "value");
          return new SigningKey(pair.slice(0, Math.min(pair.size(), PublicKey.SIZE)));
        });
  }

  private static JsonNode withPrivateKey(ObjectNode json, SigningKey key) {
    json.putObject("priv_key")
        .put("type", "tendermint/PrivKeyEd25519")
        .put("value", key.seed().append(key.publicKey().bytes()).base64());
    return json;
  }
}
