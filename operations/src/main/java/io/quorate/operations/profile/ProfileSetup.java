package io.quorate.operations.profile;

import io.quorate.operations.node.NodeSettings;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.LightClient;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Writes or changes one profile. Of another chain's profile nothing is kept: its Judge, witnesses
 * and logins are not this one's.
 */
public final class ProfileSetup {
  private final Home home;
  private final TrustRequest request;
  private final Environment environment;
  private final String name;
  private final Path file;
  private final Optional<Profile> old;

  public ProfileSetup(Home home, TrustRequest request) {
    this.home = home;
    this.request = request;
    this.environment = request.settings().environment();
    boolean amends = request.keepsRoot() || request.shard().isPresent();
    this.name =
        request
            .profile()
            .orElseGet(
                () -> amends || request.namesNoNodes() ? home.currentProfile() : Home.DEFAULT);
    Path own = amends ? home.existingProfile(name) : home.profile(name);
    this.file = request.shard().isEmpty() ? own : shardProfile(own, request.shard().getAsInt());
    this.old = Optional.of(file).filter(Files::exists).map(Profile::read);
  }

  public String name() {
    return name;
  }

  /** Writes the profile, and returns it. */
  public Profile write() {
    request
        .key()
        .ifPresent(
            key -> {
              var unused = home.key(key);
            });
    Profile draft = draft();
    // Under the same root, what the profile has seen still holds.
    Profile profile = old.map(draft::merged).orElse(draft);
    if (!request.keepsRoot()
        && !request.has(TrustRequest.Option.ALONE)
        && profile.safeguards().judge() == null) {
      try (NodePool nodes = connect(profile)) {
        profile = profile.judgedBy(nodes.judge(request.genesis()));
      }
    }
    // Verdicts and receipts of the chain that this one takes over from still need its trust.
    old.filter(this::isOfPredecessor)
        .ifPresent(known -> known.write(home.retiredProfile(name, known.trust().chainId())));
    profile.write(file);
    if (request.shard().isEmpty()) {
      updateShards(profile);
    }
    if (request.has(TrustRequest.Option.USE)) {
      home.useProfile(name);
    } else {
      home.offerProfile(name);
    }
    return profile;
  }

  /** Returns the newest height that a profile's nodes prove. */
  public long tryOut(Profile profile) {
    try (NodePool nodes = connect(profile)) {
      return nodes.ask(new LightClient(profile, environment.clock())::newest).stateHeight();
    }
  }

  private Profile draft() {
    List<NodeAddress> named = request.settings().nodes();
    Optional<Profile> sameService =
        old.filter(
            known ->
                request.keepsRoot()
                    || request.namesNoNodes()
                    || (!named.isEmpty() && known.nodes().equals(named)));
    List<NodeAddress> nodes =
        named.isEmpty() ? sameService.map(Profile::nodes).orElseGet(this::listedNodes) : named;
    Trust trust = trust(nodes, credentials(sameService, nodes));
    Optional<Profile> sameChain = old.filter(known -> known.isOf(trust) || isOfPredecessor(known));
    checkConsent(old.isPresent() && sameChain.isEmpty(), trust);
    if (request.shard().isPresent()
        && Shard.numberOf(trust.chainId()) != request.shard().getAsInt()) {
      throw new InputException(
          "%s is no chain of shard %d.",
          Printable.brief(trust.chainId()), request.shard().getAsInt());
    }
    Safeguards kept =
        sameChain
            .filter(known -> !request.has(TrustRequest.Option.ALONE))
            .map(known -> known.safeguards().falseFrom(Long.MAX_VALUE))
            .orElse(Safeguards.NONE);
    Profile draft =
        Profile.fresh(
                trust,
                request.root().equals(new TrustRequest.Unchanged(false))
                    ? old.orElseThrow().trustedAt()
                    : environment.now())
            .reaching(nodes, credentials(sameChain.or(() -> sameService), nodes))
            .finding(
                request.aggregators().isEmpty()
                    ? sameService.map(Profile::aggregators).orElse(List.of())
                    : request.aggregators())
            .signingWith(request.key().or(() -> old.map(Profile::key)).orElse(null))
            .withTrustingPeriod(
                request
                    .period()
                    .or(() -> old.map(Profile::trustingPeriod))
                    .orElse(Profile.TRUSTING_PERIOD))
            .with(request.safeguards().apply(trust).orElse(kept));
    // A profile that knows no node is refused here.
    connect(draft).close();
    return draft;
  }

  private Trust trust(List<NodeAddress> nodes, RpcCredentials credentials) {
    if (request.root() instanceof TrustRequest.FromHeader from) {
      try (NodePool asked =
          new NodePool(nodes, request.settings().timeout(), credentials, environment)) {
        return asked.ask(
            node -> Trust.fromHeader(node.header(from.height()).getHeader(), from.hash()));
      }
    }
    return Optional.ofNullable(request.genesis())
        .map(GenesisFile::trust)
        .orElseGet(() -> old.orElseThrow().trust());
  }

  private RpcCredentials credentials(Optional<Profile> known, List<NodeAddress> nodes) {
    return request
        .credentials()
        .apply(
            known.map(Profile::credentials).orElse(RpcCredentials.NONE),
            NodeSettings.contacts(nodes, request.judge().orElse(null), request.genesis()));
  }

  private boolean isOfPredecessor(Profile known) {
    return Optional.ofNullable(request.genesis())
        .flatMap(GenesisFile::succession)
        .filter(from -> from.oldChainId().equals(known.trust().chainId()))
        .isPresent();
  }

  private void checkConsent(boolean replacesAnother, Trust trust) {
    if (replacesAnother && !request.has(TrustRequest.Option.REPLACE)) {
      throw new InputException(
          "The profile '%s' trusts another chain, and is left as it is. To keep both, add --profile"
              + " NEW --use. To replace it, add --replace.",
          name);
    }
    // Without a word from the user, their next command would go to a chain that they did not mean.
    Optional<String> current =
        home.currentOfAnotherChain(trust).filter(other -> !other.equals(name));
    if (current.isPresent()
        && !request.has(TrustRequest.Option.USE)
        && request.profile().isEmpty()) {
      throw new InputException(
          "Your current profile, '%s', trusts another chain. To switch to this one, add --use. To"
              + " only add a profile, add --profile NAME.",
          current.get());
    }
  }

  private void updateShards(Profile profile) {
    ShardProfiles shards = new ShardProfiles(file);
    Optional.ofNullable(request.genesis())
        .ifPresent(genesis -> shards.write(GenesisFile.shards(genesis), environment.now()));
    if (request.root().equals(new TrustRequest.Unchanged(true))) {
      shards.renew(environment.now());
    }
    if (request.has(TrustRequest.Option.ALONE) || request.judge().isPresent()) {
      shards.setJudge(profile.safeguards().judge());
    }
  }

  /** A shard's genesis says where its nodes were at the start. */
  private List<NodeAddress> listedNodes() {
    return Stream.ofNullable(request.genesis())
        .flatMap(
            genesis ->
                GenesisFile.shards(genesis).stream()
                    .filter(
                        listed -> listed.chainId().equals(GenesisFile.trust(genesis).chainId())))
        .flatMap(own -> NodeAddress.parse(own.nodes()).stream())
        .toList();
  }

  private NodePool connect(Profile profile) {
    return NodePool.of(profile, request.settings().timeout(), environment);
  }

  private static Path shardProfile(Path own, int number) {
    List<Path> shards = new ShardProfiles(own).files();
    if (number < Shard.FIRST || number > shards.size()) {
      throw new InputException(
          "The profile knows %d shard(s), and no shard %d. See 'quorate shards'.",
          shards.size(), number);
    }
    return shards.get(number - 1);
  }
}
