package io.quorate.cli.profile;

import static java.util.Objects.requireNonNull;

import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.CredentialOptions;
import io.quorate.cli.common.Durations;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.client.UnreachableException;
import io.quorate.operations.node.NodeSettings;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.Succession;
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
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "trust",
    description = {
      "Write a profile that trusts a chain. It becomes the current one, unless that is another"
          + " chain's.",
      "Get the genesis file or the header's hash from someone you trust, never from the node.",
      "--node, --directory, --key, --ca, --credential, --judge, --verdict and --witness are kept in"
          + " the profile, and can be given alone."
    },
    footer = {
      "  quorate trust --genesis genesis.json --node node1.example.org:26657",
      "  quorate trust --height 1200 --hash 9f3c... --node https://rpc.example.org",
      "  quorate trust --renew",
      "  quorate trust --judge judge.example.org:26080"
    })
public final class TrustCommand extends ClientAction {
  @Option(
      names = "--genesis",
      order = 1,
      paramLabel = "FILE",
      description = "Start from the chain's genesis file.")
  public @Nullable Path genesis;

  @Option(
      names = "--height",
      order = 2,
      paramLabel = "H",
      description = "Start from the header at this height...")
  public @Nullable Long height;

  @Option(
      names = "--hash",
      order = 3,
      paramLabel = "HASH",
      description = "...which has this hash. 'quorate status' shows both after HEADER.")
  public @Nullable String hash;

  @Option(
      names = "--renew",
      order = 4,
      description = "Vouch again for the validators that the current profile last saw.")
  public boolean renew;

  @Option(
      names = "--period",
      order = 5,
      paramLabel = "TIME",
      description = "How long the profile may go unused (default: 14d).")
  public @Nullable String period;

  @Option(
      names = "--key",
      order = 6,
      paramLabel = "NAME",
      description = "The key that signs this profile's writes.")
  public @Nullable String key;

  @Option(
      names = "--alone",
      order = 7,
      description = "Drop the profile's Judge and witnesses. A verdict stays.")
  public boolean alone;

  @Option(
      names = "--directory",
      order = 8,
      split = ",",
      paramLabel = "ADDR",
      description = "Find nodes through these aggregators, and more whenever those known fail.")
  public List<String> aggregators = new ArrayList<>();

  @Option(
      names = "--replace",
      order = 9,
      description = "Replace the profile even if it trusts another chain.")
  public boolean replace;

  @Option(
      names = "--use",
      order = 10,
      description = "Make it the current profile even if that trusts another chain.")
  public boolean use;

  @Mixin public CredentialOptions credentials = new CredentialOptions();

  @Override
  public Exit run(Report report) {
    long roots =
        Stream.of(genesis != null, height != null || hash != null, renew)
            .filter(given -> given)
            .count();
    boolean amends =
        judge != null
            || verdict != null
            || !witnesses.isEmpty()
            || alone
            || key != null
            || credentials.isGiven()
            || !nodes.isEmpty()
            || !aggregators.isEmpty();
    if (roots > 1 || (roots == 0 && !amends) || (height == null) != (hash == null)) {
      throw new InputException(
          "Give one of: --genesis FILE; --height H with --hash HASH; --renew.");
    }
    boolean sameRoot = renew || roots == 0;
    String name =
        namedProfile()
            .orElseGet(
                () ->
                    sameRoot
                            || shard != null
                            || (settings().nodes().isEmpty() && aggregators.isEmpty())
                        ? home().currentProfile()
                        : Home.DEFAULT);
    Path own = sameRoot || shard != null ? home().existingProfile(name) : home().profile(name);
    Path file = shard == null ? own : shardProfile(own, shard);
    Optional<Profile> old = Files.exists(file) ? Optional.of(Profile.read(file)) : Optional.empty();
    Optional<Profile> sameService =
        old.filter(
            known ->
                sameRoot
                    || (settings().nodes().isEmpty() && aggregators.isEmpty())
                    || (!known.nodes().isEmpty() && known.nodes().equals(settings().nodes())));
    List<NodeAddress> directory =
        aggregators.isEmpty()
            ? sameService.map(Profile::aggregators).orElse(List.of())
            : NodeAddress.parse(aggregators);
    List<NodeAddress> addresses =
        settings().nodes().isEmpty()
            ? sameService.map(Profile::nodes).orElseGet(this::listedNodes)
            : settings().nodes();
    if (key != null) {
      home().key(key);
    }
    List<NodeAddress> logins =
        NodeSettings.contacts(addresses, judge == null ? null : NodeAddress.parse(judge), genesis);
    Trust trust =
        sameRoot
            ? old.orElseThrow().trust()
            : root(
                addresses,
                credentials.over(
                    sameService.map(Profile::credentials).orElse(RpcCredentials.NONE), logins));
    Optional<String> predecessor =
        Optional.ofNullable(genesis).flatMap(GenesisFile::succession).map(Succession::oldChainId);
    // Of another chain's profile nothing is kept: its Judge, witnesses and logins are not this
    // one's.
    Optional<Profile> sameChain =
        old.filter(
            before ->
                before.isOf(trust) || predecessor.equals(Optional.of(before.trust().chainId())));
    checkConsent(name, old.isPresent() && sameChain.isEmpty(), trust);
    RpcCredentials through =
        credentials.over(
            sameChain.or(() -> sameService).map(Profile::credentials).orElse(RpcCredentials.NONE),
            logins);
    try (NodePool asked =
        NodePool.of(
            Profile.fresh(addresses, null, trust).reaching(addresses, through).finding(directory),
            settings().timeout())) {
      if (shard != null && Shard.numberOf(trust.chainId()) != shard) {
        throw new InputException(
            "%s is no chain of shard %d.", Printable.brief(trust.chainId()), shard);
      }
      Safeguards kept =
          sameChain
              .filter(before -> !alone)
              .map(before -> before.safeguards().falseFrom(Long.MAX_VALUE))
              .orElse(Safeguards.NONE);
      Profile fresh =
          new Profile(
              addresses,
              key != null ? key : old.map(Profile::key).orElse(null),
              period != null
                  ? Durations.parse(period)
                  : old.map(Profile::trustingPeriod).orElse(Profile.TRUSTING_PERIOD),
              trust,
              0,
              roots == 0 ? old.orElseThrow().trustedAt() : Instant.now(),
              safeguards(trust).orElse(kept),
              through,
              directory);
      // Under the same root, what the profile has seen still holds.
      Profile merged = old.map(fresh::merged).orElse(fresh);
      Profile profile =
          sameRoot || alone || merged.safeguards().judge() != null
              ? merged
              : merged.judgedBy(chainsJudge(asked));
      // Verdicts and receipts of the chain that this one takes over from still need its trust.
      predecessor
          .flatMap(chain -> old.filter(known -> known.trust().chainId().equals(chain)))
          .ifPresent(known -> known.write(home().retiredProfile(name, known.trust().chainId())));
      profile.write(file);
      if (shard == null && genesis != null) {
        new ShardProfiles(own).write(GenesisFile.shards(genesis));
      }
      if (shard == null && renew) {
        new ShardProfiles(own).renew();
      }
      if (shard == null && (alone || judge != null)) {
        new ShardProfiles(own).setJudge(profile.safeguards().judge());
      }
      if (use) {
        home().useProfile(name);
      } else {
        home().offerProfile(name);
      }
      report.text("PROFILE", name);
      report.text("CHAIN", Printable.of(trust.chainId()));
      Optional.ofNullable(profile.safeguards().judge())
          .ifPresent(address -> report.text("JUDGE", address));
      if (profile.safeguards().firstFalseHeader() != Long.MAX_VALUE) {
        report.text(
            "NOTE",
            "By a verified verdict, the profile refuses this chain from height "
                + (profile.safeguards().firstFalseHeader() - 1)
                + " on.");
        return report.ok();
      }
      return check(profile, asked, report);
    }
  }

  private void checkConsent(String name, boolean replacesAnother, Trust trust) {
    if (replacesAnother && !replace) {
      throw new InputException(
          "The profile '%s' trusts another chain, and is left as it is. To keep both, add --profile"
              + " NEW --use. To replace it, add --replace.",
          name);
    }
    // Without a word from the user, their next command would go to a chain that they did not mean.
    Optional<String> current =
        home().currentOfAnotherChain(trust).filter(other -> !other.equals(name));
    if (current.isPresent() && !use && namedProfile().isEmpty()) {
      throw new InputException(
          "Your current profile, '%s', trusts another chain. To switch to this one, add --use. To"
              + " only add a profile, add --profile NAME.",
          current.get());
    }
  }

  private @Nullable NodeAddress chainsJudge(NodePool asked) {
    NodeAddress founded = genesis == null ? null : GenesisFile.judge(genesis);
    return founded != null ? founded : asked.judge();
  }

  /** A shard's genesis says where its nodes were at the start. */
  private List<NodeAddress> listedNodes() {
    return Stream.ofNullable(genesis)
        .flatMap(
            file ->
                GenesisFile.shards(file).stream()
                    .filter(listed -> listed.chainId().equals(GenesisFile.trust(file).chainId())))
        .flatMap(own -> NodeAddress.parse(own.nodes()).stream())
        .toList();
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

  private Trust root(List<NodeAddress> addresses, RpcCredentials through) {
    if (genesis != null) {
      return GenesisFile.trust(genesis);
    }
    Hash supplied = Hash.parse(requireNonNull(hash));
    long at = requireNonNull(height);
    if (at < 1) {
      throw new InputException("A header's height is 1 or more, not %d.", at);
    }
    try (NodePool asked = new NodePool(addresses, settings().timeout(), through)) {
      return asked.ask(node -> Trust.fromHeader(node.header(at).getHeader(), supplied));
    }
  }

  /**
   * Trust comes from the user, so it stands even if no node is up. A node that contradicts it is
   * worth a failure.
   */
  private static Exit check(Profile profile, NodePool asked, Report report) {
    try {
      report.number(
          "HEIGHT", asked.ask(new LightClient(profile, Clock.systemUTC())::newest).stateHeight());
    } catch (UnreachableException e) {
      report.text("NOTE", "The profile is written, but could not be tried. " + e.getMessage());
    }
    return report.ok();
  }
}
