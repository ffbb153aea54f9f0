package io.quorate.proxy.tree;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.Quorate;
import io.quorate.client.Signer;
import io.quorate.protocol.InputException;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.profile.Variables;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.shards.ShardClients;
import io.quorate.proxy.shards.ShardMap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The API's builder, with what only Quorate's own programs set. */
public final class ClientBuilder extends Quorate.Builder {
  private Supplier<Home> home = () -> Home.of(new Variables(System.getenv()));
  private @Nullable String profile;
  private @Nullable Path genesis;
  private @Nullable String key;
  private @Nullable Signer signer;
  private ClientSettings settings = ClientSettings.DEFAULT;
  private Function<Trust, Safeguards> safeguards = trust -> settings.safeguards();
  private List<NodeAddress> aggregators = List.of();
  private OptionalInt shard = OptionalInt.empty();
  private Dispatcher.Policy policy = Dispatcher.Policy.USUAL;

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder home(Path folder) {
    home = () -> new Home(folder.toAbsolutePath());
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder profile(String name) {
    profile = name;
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder genesis(Path file) {
    genesis = file;
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder nodes(String... addresses) {
    return settings(settings.withNodes(NodeAddress.parse(List.of(addresses))));
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder key(String name) {
    key = name;
    signer = null;
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder signer(Signer own) {
    signer = own;
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder timeout(Duration wait) {
    return settings(settings.withTimeout(wait));
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder stale() {
    return settings(settings.withStale(true));
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder maxAge(Duration age) {
    return settings(settings.withMaxAge(age));
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder directory(String... addresses) {
    aggregators = NodeAddress.parse(List.of(addresses));
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder shard(int number) {
    shard = number == 0 ? OptionalInt.empty() : OptionalInt.of(number);
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  public ClientBuilder dispatch(String name) {
    policy = Dispatcher.Policy.parse(name);
    return this;
  }

  @CanIgnoreReturnValue
  public ClientBuilder settings(ClientSettings all) {
    settings = all;
    return this;
  }

  /**
   * Takes what gives the safeguards, from the trust against which a verdict among them is checked.
   */
  @CanIgnoreReturnValue
  public ClientBuilder safeguards(Function<Trust, Safeguards> byTrust) {
    safeguards = byTrust;
    return this;
  }

  @Override
  public TreeClient connect() {
    Home chosen = home.get();
    String name = profile != null ? profile : chosen.currentProfile();
    if (genesis != null) {
      ensureProfile(chosen.profile(name), name, genesis);
    }
    Path file = chosen.existingProfile(name);
    if (!aggregators.isEmpty()) {
      Profile.update(file, known -> known.finding(aggregators));
    }
    Profile known = Profile.read(file);
    String keyName = key != null ? key : known.key();
    int main = shard.orElse(Shard.numberOf(known.trust().chainId()));
    Optional<MessageSigner> given = Optional.ofNullable(signer).map(CheckedSigner::new);
    ShardClients shards = ShardClients.of(file, settings, main, safeguards);
    return new TreeClient(
        file,
        shards,
        new ShardMap(shards),
        main,
        shard.isPresent(),
        () -> given.orElseGet(() -> chosen.signingKey(keyName)),
        policy);
  }

  private void ensureProfile(Path file, String name, Path genesisFile) {
    Environment environment = settings.environment();
    Trust trust = GenesisFile.trust(genesisFile);
    if (!Files.exists(file)) {
      Profile fresh =
          Profile.fresh(trust, environment.now()).reaching(settings.nodes()).finding(aggregators);
      try (NodePool nodes = NodePool.of(fresh, settings.timeout(), environment)) {
        fresh.judgedBy(nodes.judge(genesisFile)).write(file);
      }
    } else if (!Profile.read(file).isOf(trust)) {
      throw new InputException(
          "The profile '%s' trusts another chain than %s. Name another profile, or move this one"
              + " with 'quorate trust'.",
          name, genesisFile);
    }
    new ShardProfiles(file).write(GenesisFile.shards(genesisFile), environment.now());
  }
}
