package io.quorate.operations.founding;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Templates;
import io.quorate.operations.node.ChainIds;
import io.quorate.operations.node.EngineConfig;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.node.NodeSettings;
import io.quorate.operations.recovery.Backup;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.Succession;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder from which a chain on several machines begins: its genesis, and each founder's two
 * configs. It is all public.
 */
public record Assembly(Path folder, Host host) {
  private static final String CONFIGS = "configs";

  public Path genesis() {
    return folder.resolve("genesis.json");
  }

  /** Returns what the operators compare, to know that they have the same genesis. */
  public Hash digest() {
    return Hash.of(Bytes.utf8(GenesisFile.json(genesis()).toString()));
  }

  /**
   * Writes a chain that starts from nothing, with each founder's admin, and returns it. Shards take
   * equal runs of the founders, and each has a folder of its own.
   */
  public List<Assembly> write(
      List<Founder> founders,
      @Nullable NodeAddress judge,
      long keep,
      boolean open,
      int threshold,
      int shards) {
    var unused = roster(founders);
    if (shards < 1 || founders.size() % shards != 0) {
      throw new InputException(
          "%d member(s) cannot be spread evenly over %d shard(s).", founders.size(), shards);
    }
    int size = founders.size() / shards;
    List<List<Founder>> groups =
        IntStream.range(0, shards)
            .mapToObj(i -> founders.subList(i * size, (i + 1) * size))
            .toList();
    Map<Genesis, List<NodeAddress>> chains = new LinkedHashMap<>();
    groups.forEach(
        group ->
            chains.put(
                new Genesis(
                    ChainIds.fresh(host),
                    roster(group),
                    open,
                    founders.stream().map(Founder::admin).toList(),
                    threshold,
                    List.of()),
                group.stream().map(Founder::rpc).toList()));
    List<Assembly> written = new ArrayList<>();
    for (JsonNode genesis : NewChain.link(chains, host)) {
      Assembly part =
          shards == 1 ? this : new Assembly(folder.resolve("shard-" + (written.size() + 1)), host);
      part.write(groups.get(written.size()), judge, keep, genesis);
      written.add(part);
    }
    return written;
  }

  /** Writes a chain that takes over a backup's state, with its admins and grants. */
  public void write(List<Founder> founders, @Nullable NodeAddress judge, long keep, Backup backup) {
    Roster roster = roster(founders);
    Succession succession = backup.writeState(NodeHome.snapshotBeside(genesis()));
    write(
        founders,
        judge,
        keep,
        GenesisFile.write(
            Templates.genesis(),
            succession,
            ChainIds.after(succession.oldChainId(), host),
            roster,
            host.environment().now()));
  }

  /** Gives a founder's node its genesis and configs, and the user a profile. */
  public void join(
      Home home,
      String profile,
      NodeHome node,
      BiFunction<RpcCredentials, List<NodeAddress>, RpcCredentials> credentials) {
    if (Files.exists(node.genesis())
        || node.exists()
        || Files.exists(node.folder().resolve("data"))) {
      throw new InputException(
          "The node in %s has joined a chain already, and its key may have signed. 'quorate node"
              + " set' changes its settings. For another chain, begin with new keys in another"
              + " folder.",
          node.folder());
    }
    if (!Files.exists(node.validatorKeyFile())) {
      throw new InputException(
          "%s has no keys. 'quorate genesis member' makes them, before the genesis is assembled.",
          node.folder());
    }
    String name = GenesisFile.roster(genesis()).names().get(node.validatorKey().publicKey());
    if (name == null) {
      throw new InputException(
          "The key in %s is not among the validators of %s.", node.folder(), genesis());
    }
    NodeHome.checkSnapshotBeside(genesis());
    NodeSettings given = NodeSettings.read(configs(name).resolve("quorate.json"));
    var settings =
        new NodeSettings(
            given.ports(),
            given.peers(),
            given.judge(),
            given.keep(),
            credentials.apply(
                RpcCredentials.NONE,
                NodeSettings.contacts(given.peers(), given.judge(), genesis())));
    Disk.copy(configs(name).resolve("config.toml"), node.config().file());
    settings.write(node.settingsFile());
    node.join(genesis());
    Profile.fresh(GenesisFile.trust(genesis()), host.environment().now())
        .signingWith(NewChain.ADMIN_KEY)
        .reaching(
            Stream.concat(Stream.of(node.rpc()), settings.peers().stream()).toList(),
            settings.credentials())
        .judgedBy(settings.judge())
        .writeOver(home.profile(profile));
    new ShardProfiles(home.profile(profile))
        .write(GenesisFile.shards(genesis()), host.environment().now());
    home.offerProfile(profile);
  }

  private void write(
      List<Founder> founders, @Nullable NodeAddress judge, long keep, JsonNode genesis) {
    for (Founder founder : founders) {
      List<Founder> others = founders.stream().filter(other -> !other.equals(founder)).toList();
      new EngineConfig(configs(founder.name()).resolve("config.toml"))
          .write(
              founder.name(),
              founder.ports(),
              founder.host(),
              others.stream().map(other -> other.peerId() + "@" + other.p2p()).toList());
      new NodeSettings(
              founder.ports(),
              others.stream().map(Founder::rpc).toList(),
              judge,
              keep,
              RpcCredentials.NONE)
          .write(configs(founder.name()).resolve("quorate.json"));
    }
    Disk.write(genesis(), GenesisFile.withJudge(genesis, judge));
  }

  private Roster roster(List<Founder> founders) {
    if (!Disk.names(folder, "").isEmpty()) {
      throw new InputException("%s is not empty. Choose another folder.", folder);
    }
    checkDistinct(founders, "name", founder -> founder.name().toLowerCase(Locale.ROOT));
    checkDistinct(founders, "validator's key", Founder::validator);
    checkDistinct(founders, "host and port", Founder::p2p);
    checkDistinct(founders, "RPC address", Founder::rpc);
    return new Roster(
        new ValidatorSet(
            founders.stream()
                .map(founder -> new ValidatorSet.Member(founder.validator(), NewChain.POWER))
                .toList()),
        founders.stream().collect(toMap(Founder::validator, Founder::name)));
  }

  private static void checkDistinct(
      List<Founder> founders, String what, Function<Founder, Object> field) {
    Set<Object> seen = new HashSet<>();
    for (Founder founder : founders) {
      if (!seen.add(field.apply(founder))) {
        throw new InputException("Two members have the %s %s.", what, field.apply(founder));
      }
    }
  }

  private Path configs(String name) {
    return folder.resolve(CONFIGS).resolve(name);
  }
}
