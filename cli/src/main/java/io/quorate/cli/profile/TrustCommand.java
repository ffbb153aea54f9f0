package io.quorate.cli.profile;

import static java.util.stream.Collectors.toSet;

import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.CredentialOptions;
import io.quorate.cli.common.Durations;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.client.UnreachableException;
import io.quorate.operations.profile.ProfileSetup;
import io.quorate.operations.profile.TrustRequest;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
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
  @Nullable Path genesis;

  @Option(
      names = "--height",
      order = 2,
      paramLabel = "H",
      description = "Start from the header at this height...")
  @Nullable Long height;

  @Option(
      names = "--hash",
      order = 3,
      paramLabel = "HASH",
      description = "...which has this hash. 'quorate status' shows both after HEADER.")
  @Nullable String hash;

  @Option(
      names = "--renew",
      order = 4,
      description =
          "Go on trusting the validators that the current profile last saw, after it went unused"
              + " for its --period.")
  boolean renew;

  @Option(
      names = "--period",
      order = 5,
      paramLabel = "DURATION",
      description = "How long the profile may go unused (default: 14d).")
  @Nullable String period;

  @Option(
      names = "--key",
      order = 6,
      paramLabel = "NAME",
      description = "The key that signs this profile's writes.")
  @Nullable String key;

  @Option(
      names = "--alone",
      order = 7,
      description =
          "Stop asking the profile's Judge and its --witness nodes. Verdicts that it has stay in"
              + " force.")
  boolean alone;

  @Option(
      names = "--directory",
      order = 8,
      split = ",",
      paramLabel = "ADDR",
      description = "Find nodes through these aggregators, and more whenever those known fail.")
  List<String> aggregators = new ArrayList<>();

  @Option(
      names = "--replace",
      order = 9,
      description = "Replace the profile even if it trusts another chain.")
  boolean replace;

  @Option(
      names = "--use",
      order = 10,
      description = "Make it the current profile even if that trusts another chain.")
  boolean use;

  @Mixin CredentialOptions credentials = new CredentialOptions();

  @Override
  protected Exit run(Report report) {
    ProfileSetup setup =
        new ProfileSetup(
            home(),
            new TrustRequest(
                namedProfile(),
                root(),
                shard == null ? OptionalInt.empty() : OptionalInt.of(shard),
                settings(),
                NodeAddress.parse(aggregators),
                Optional.ofNullable(key),
                Optional.ofNullable(period).map(Durations::parse),
                Optional.ofNullable(judge).map(NodeAddress::parse),
                this::safeguards,
                credentials::over,
                options()));
    Profile written = setup.write();
    report.text("PROFILE", setup.name());
    report.text("CHAIN", Printable.of(written.trust().chainId()));
    Optional.ofNullable(written.safeguards().judge())
        .ifPresent(address -> report.text("JUDGE", address));
    if (written.safeguards().firstFalseHeader() != Long.MAX_VALUE) {
      report.text(
          "NOTE",
          "By a verified verdict, the profile refuses this chain from height "
              + (written.safeguards().firstFalseHeader() - 1)
              + " on.");
      return report.ok();
    }
    // Trust comes from the user, so it stands even if no node is up. A node that contradicts it is
    // worth a failure.
    try {
      report.number("HEIGHT", setup.tryOut(written));
    } catch (UnreachableException e) {
      report.text("NOTE", "The profile is written, but could not be tried. " + e.getMessage());
    }
    return report.ok();
  }

  private TrustRequest.Root root() {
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
    if (genesis != null) {
      return new TrustRequest.FromGenesis(genesis);
    }
    return height != null && hash != null
        ? new TrustRequest.FromHeader(height, Hash.parse(hash))
        : new TrustRequest.Unchanged(renew);
  }

  private Set<TrustRequest.Option> options() {
    return Stream.of(TrustRequest.Option.values())
        .filter(
            option ->
                switch (option) {
                  case ALONE -> alone;
                  case REPLACE -> replace;
                  case USE -> use;
                })
        .collect(toSet());
  }
}
