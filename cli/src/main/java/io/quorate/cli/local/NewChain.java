package io.quorate.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.files.GenesisFile;
import io.quorate.proxy.files.Home;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.files.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the homes, the genesis and the profile of a chain whose validators are all on this machine.
 */
public final class NewChain {
  /** The key that administers such chains, and may write anywhere on them. */
  public static final String ADMIN_KEY = "admin";

  public static final long POWER = 10;
  private static final SecureRandom RANDOM = new SecureRandom();

  private NewChain() {}

  public static void create(
      Home home,
      String profile,
      Map<NodeHome, Ports> nodes,
      boolean open,
      @Nullable NodeAddress judge) {
    PublicKey admin = home.ensureKey(ADMIN_KEY).publicKey();
    Map<NodeHome, SigningKey> peerKeys = new LinkedHashMap<>();
    nodes.keySet().forEach(node -> peerKeys.put(node, SigningKey.generate(RANDOM)));
    List<ValidatorSet.Member> members = new ArrayList<>();
    Map<PublicKey, String> names = new HashMap<>();
    nodes.forEach(
        (node, ports) -> {
          var others =
              nodes.entrySet().stream().filter(other -> !other.getKey().equals(node)).toList();
          List<String> peers =
              others.stream()
                  .map(
                      other ->
                          requireNonNull(peerKeys.get(other.getKey())).publicKey().address().hex()
                              + "@127.0.0.1:"
                              + other.getValue().p2p())
                  .toList();
          SigningKey validator = SigningKey.generate(RANDOM);
          names.put(validator.publicKey(), "node" + (names.size() + 1));
          List<NodeAddress> rpcs =
              others.stream().map(other -> NodeAddress.loopback(other.getValue().rpc())).toList();
          node.create(
              new NodeSettings(ports, rpcs, judge),
              validator,
              requireNonNull(peerKeys.get(node)),
              peers);
          members.add(new ValidatorSet.Member(validator.publicKey(), POWER));
        });
    var genesis =
        new Genesis(
            newId(),
            new Roster(new ValidatorSet(members), names),
            open,
            List.of(admin),
            1,
            List.of(new Statement.Grant(admin, KeyPath.ROOT)));
    begin(
        home,
        profile,
        List.copyOf(nodes.keySet()),
        GenesisFile.write(
            (ObjectNode) Json.parse(Templates.read("genesis.json").getBytes(UTF_8)),
            genesis,
            Instant.now()));
  }

  /**
   * Starts a node's chain again from nothing. Under the old id, a validator's key would sign two
   * blocks for one height.
   */
  public static void reset(Home home, String profile, NodeHome node) {
    ObjectNode genesis = GenesisFile.json(node.genesis());
    List<PublicKey> validators = GenesisFile.roster(node.genesis()).set().keys();
    if (!validators.contains(node.validatorKey().publicKey())) {
      node.begin(genesis);
      return;
    }
    if (validators.size() > 1) {
      throw new InputException(
          "The node is one of %d validators. Erased, it could sign again what it has signed. See"
              + " 'quorate node repair' and 'quorate cluster reset'.",
          validators.size());
    }
    begin(
        home,
        profile,
        List.of(node),
        genesis.put("chain_id", newId()).put("genesis_time", Instant.now().toString()));
  }

  static void writeProfile(Home home, String profile, List<NodeHome> nodes) {
    Profile.fresh(
            nodes.stream().map(NodeHome::rpc).toList(),
            ADMIN_KEY,
            GenesisFile.trust(nodes.get(0).genesis()))
        .write(home.profile(profile));
  }

  private static void begin(Home home, String profile, List<NodeHome> nodes, JsonNode genesis) {
    nodes.forEach(node -> node.begin(genesis));
    writeProfile(home, profile, nodes);
    home.useProfile(profile);
  }

  static String newId() {
    return "quorate-" + HexFormat.of().toHexDigits(RANDOM.nextLong()).substring(4);
  }
}
