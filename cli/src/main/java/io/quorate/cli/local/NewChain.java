package io.quorate.cli.local;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.files.GenesisFile;
import io.quorate.proxy.files.Home;
import io.quorate.proxy.files.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.Pass;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the homes, the genesis and the profile of a chain whose validators are all on this machine.
 */
public final class NewChain {
  /** The key that administers such chains, and may write anywhere on them. */
  public static final String ADMIN_KEY = "admin";

  public static final long POWER = Statement.AddValidator.USUAL_POWER;
  private static final SecureRandom RANDOM = new SecureRandom();

  private NewChain() {}

  public static void create(
      Home home,
      String profile,
      Map<NodeHome, Ports> nodes,
      boolean open,
      @Nullable NodeAddress judge,
      long keep) {
    PublicKey admin = home.ensureKey(ADMIN_KEY).publicKey();
    List<ValidatorSet.Member> members = new ArrayList<>();
    Map<PublicKey, String> names = new HashMap<>();
    nodes.forEach(
        (node, ports) -> {
          node.create(
              new NodeSettings(ports, List.of(), judge, keep, Pass.NONE),
              EngineConfig.LOOPBACK,
              List.of());
          PublicKey validator = node.validatorKey().publicKey();
          names.put(validator, "node" + (names.size() + 1));
          members.add(new ValidatorSet.Member(validator, POWER));
        });
    introduce(List.copyOf(nodes.keySet()));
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
        GenesisFile.write(Templates.genesis(), genesis, Instant.now()));
  }

  /** Gives each node's engine and monitor the others as peers. */
  static void introduce(List<NodeHome> nodes) {
    for (NodeHome node : nodes) {
      List<NodeHome> others = nodes.stream().filter(other -> !other.equals(node)).toList();
      node.config()
          .setPeers(
              others.stream()
                  .map(
                      other ->
                          other.peerId() + "@" + EngineConfig.LOOPBACK + ":" + other.ports().p2p())
                  .toList());
      node.settings()
          .withPeers(others.stream().map(NodeHome::rpc).toList())
          .write(node.settingsFile());
    }
  }

  /**
   * Erases a node's chain. One with peers fetches it again. A lone one takes a new id, as under the
   * old its key would sign two blocks for one height.
   */
  public static void reset(Home home, String profile, NodeHome node, boolean sync) {
    ObjectNode genesis = GenesisFile.json(node.genesis());
    if (sync) {
      if (isOnlyFounder(node)) {
        throw new InputException(
            "This node was the chain's only founder, and the engine lets such a node fetch no"
                + " state. Use 'quorate node restore', or make a new node.");
      }
      // Nothing is erased unless a peer can be reached and believed.
      node.syncFromPeers();
      node.erase();
      node.syncFromPeers();
      return;
    }
    if (!node.settings().peers().isEmpty() || !isOnlyFounder(node)) {
      node.erase();
      return;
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

  private static boolean isOnlyFounder(NodeHome node) {
    return GenesisFile.roster(node.genesis())
        .set()
        .keys()
        .equals(List.of(node.validatorKey().publicKey()));
  }
}
