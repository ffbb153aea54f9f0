package io.quorate.operations.founding;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Ports;
import io.quorate.operations.host.Templates;
import io.quorate.operations.node.ChainIds;
import io.quorate.operations.node.EngineConfig;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.node.NodeSettings;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the homes, the genesis and the profile of a chain whose validators are all on this machine.
 */
public final class NewChain {
  /** The key that administers such chains, and may write anywhere on them. */
  public static final String ADMIN_KEY = "admin";

  public static final long POWER = Statement.AddValidator.USUAL_POWER;

  private NewChain() {}

  /** Takes the nodes of each shard, or of the one chain. */
  public static void create(
      Home home,
      String profile,
      List<Map<NodeHome, Ports>> chains,
      boolean open,
      @Nullable NodeAddress judge,
      long keep,
      Host host) {
    PublicKey admin = home.ensureKey(ADMIN_KEY, host.environment()).publicKey();
    Map<Genesis, List<NodeAddress>> parts = new LinkedHashMap<>();
    int named = 0;
    for (Map<NodeHome, Ports> nodes : chains) {
      List<ValidatorSet.Member> members = new ArrayList<>();
      Map<PublicKey, String> names = new HashMap<>();
      for (Map.Entry<NodeHome, Ports> node : nodes.entrySet()) {
        node.getKey()
            .create(
                new NodeSettings(node.getValue(), List.of(), judge, keep, RpcCredentials.NONE),
                EngineConfig.LOOPBACK,
                List.of(),
                host);
        PublicKey validator = node.getKey().validatorKey().publicKey();
        names.put(validator, "node" + ++named);
        members.add(new ValidatorSet.Member(validator, POWER));
      }
      introduce(List.copyOf(nodes.keySet()));
      parts.put(
          new Genesis(
              ChainIds.fresh(host),
              new Roster(new ValidatorSet(members), names),
              open,
              List.of(admin),
              1,
              List.of(new Statement.Grant(admin, KeyPath.ROOT))),
          nodes.keySet().stream().map(NodeHome::rpc).toList());
    }
    List<JsonNode> files =
        link(parts, host).stream().map(file -> GenesisFile.withJudge(file, judge)).toList();
    for (int i = chains.size() - 1; i > 0; i--) {
      for (NodeHome node : chains.get(i).keySet()) {
        node.begin(files.get(i));
      }
    }
    List<NodeHome> first = List.copyOf(chains.get(0).keySet());
    first.forEach(node -> node.begin(files.get(0)));
    writeProfile(home, profile, first, host);
    home.offerProfile(profile);
  }

  /**
   * Returns the genesis file of each chain. Several become the shards of one tree, with these
   * addresses.
   */
  static List<JsonNode> link(Map<Genesis, List<NodeAddress>> chains, Host host) {
    List<Genesis> all = List.copyOf(chains.keySet());
    List<Shard> table = new ArrayList<>();
    if (all.size() > 1) {
      chains.forEach(
          (chain, nodes) ->
              table.add(
                  new Shard(
                      all.get(0).chainId() + Shard.suffix(table.size() + 1),
                      1,
                      chain.validators().set().hash(),
                      nodes.stream().limit(Limits.SHARD_NODES).map(NodeAddress::toString).toList(),
                      0)));
    }
    return IntStream.range(0, all.size())
        .<JsonNode>mapToObj(
            i ->
                GenesisFile.write(
                    Templates.genesis(),
                    table.isEmpty() ? all.get(i) : all.get(i).asShard(i + 1, table),
                    host.environment().now()))
        .toList();
  }

  /** Gives each node's engine and monitor the others as peers. */
  public static void introduce(List<NodeHome> nodes) {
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
  public static void reset(Home home, NodeHome node, boolean sync, Host host) {
    ObjectNode genesis = GenesisFile.json(node.genesis());
    if (sync) {
      if (isOnlyFounder(node)) {
        throw new InputException(
            "This node was the chain's only founder, and the engine lets such a node fetch no"
                + " state. Use 'quorate node restore', or make a new node.");
      }
      // Nothing is erased unless a peer can be reached and believed.
      node.syncFromPeers(host);
      node.erase();
      node.syncFromPeers(host);
      return;
    }
    if (!node.settings().peers().isEmpty() || !isOnlyFounder(node)) {
      node.erase();
      return;
    }
    if (!GenesisFile.shards(node.genesis()).isEmpty()) {
      throw new InputException(
          "This is its shard's only node, and the other shards rest on its chain. Use 'quorate node"
              + " restore', or make the whole tree anew.");
    }
    List<String> profiles = home.profilesOf(GenesisFile.trust(node.genesis()));
    node.begin(
        genesis
            .put("chain_id", ChainIds.fresh(host))
            .put("genesis_time", host.environment().now().toString()));
    // Their chain is gone, so they follow the node to its new one.
    profiles.forEach(
        name ->
            Profile.update(
                home.profile(name),
                old -> old.movedTo(GenesisFile.trust(node.genesis()), host.environment().now())));
  }

  public static void writeProfile(Home home, String profile, List<NodeHome> nodes, Host host) {
    NodeHome first = nodes.get(0);
    List<Shard> shards = GenesisFile.shards(first.genesis());

    Profile.fresh(GenesisFile.trust(first.genesis()), host.environment().now())
        .reaching(nodes.stream().map(NodeHome::rpc).toList())
        .signingWith(ADMIN_KEY)
        .judgedBy(first.settings().judge())
        .write(home.profile(profile));
    new ShardProfiles(home.profile(profile)).write(shards, host.environment().now());
  }

  private static boolean isOnlyFounder(NodeHome node) {
    return GenesisFile.roster(node.genesis())
        .set()
        .keys()
        .equals(List.of(node.validatorKey().publicKey()));
  }
}
