package io.quorate.cli.common;

import static java.util.Objects.requireNonNullElse;

import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * A command that talks to a chain. A flag beats its {@code QUORATE_} variable, which beats the
 * profile.
 */
public abstract class ClientAction extends Action {
  @Option(
      names = "--node",
      order = 50,
      paramLabel = "ADDR",
      description =
          "Ask only this node: HOST:PORT or a URL. Repeat it, or use commas, for several. Other"
              + " shards are still reached as in the profile.")
  public List<String> nodes = new ArrayList<>();

  @Option(
      names = "--profile",
      order = 51,
      paramLabel = "NAME",
      description = "Use this profile, not the current one.")
  public @Nullable String profile;

  @Option(
      names = "--timeout",
      order = 52,
      paramLabel = "TIME",
      description = "How long a read may take, and a write may wait for its block (default: 10s).")
  public @Nullable String timeout;

  @Option(
      names = "--stale",
      order = 53,
      description =
          "Let reads take any state up to --max-age old. They may miss others' writes, but need no"
              + " quorum.")
  public boolean stale;

  @Option(
      names = "--max-age",
      order = 53,
      paramLabel = "TIME",
      description = "The oldest signed header that a stale read accepts (default: 60s).")
  public @Nullable String maxAge;

  @Option(
      names = "--judge",
      order = 54,
      paramLabel = "URL",
      description = "Heed this Judge's verdicts, once checked, and report forks to it.")
  public @Nullable String judge;

  @Option(
      names = "--verdict",
      order = 55,
      paramLabel = "FILE",
      description = "Check this verdict, and refuse answers from the height that it proves false.")
  public @Nullable String verdict;

  @Option(
      names = "--witness",
      order = 56,
      paramLabel = "ADDR",
      description =
          "Compare each header with this node's, to catch a fork. Repeat it, or use commas, for"
              + " several.")
  public List<String> witnesses = new ArrayList<>();

  @Option(
      names = "--shard",
      order = 57,
      paramLabel = "N",
      description =
          "Keep to this shard of the tree, even for grants, admins and functions. --node, --witness"
              + " and --verdict are then of that one.")
  public @Nullable Integer shard;

  @Option(
      names = "--dispatch",
      order = 58,
      paramLabel = "HOW",
      description =
          "Spread work that any shard can do by: signals (the default), shortest or round-robin.")
  public @Nullable String dispatch;

  public static Home home() {
    return Home.fromEnvironment();
  }

  public static Optional<String> setting(@Nullable String flag, String variable) {
    return Optional.ofNullable(flag).or(() -> Home.variable("QUORATE_" + variable));
  }

  private static boolean isSet(String variable) {
    return switch (setting(null, variable).orElse("0")) {
      case "1", "true" -> true;
      case "0", "false" -> false;
      default -> throw new InputException("QUORATE_%s is 1, true, 0 or false.", variable);
    };
  }

  /** Returns the named profile, or else the current one if there is one. */
  public static Optional<Profile> profileIfAny(@Nullable String flag) {
    return Optional.of(
            setting(flag, "PROFILE")
                .map(home()::existingProfile)
                .orElseGet(() -> home().profile(home().currentProfile())))
        .filter(Files::exists)
        .map(Profile::read);
  }

  public Optional<String> namedProfile() {
    return setting(profile, "PROFILE");
  }

  public Path profileFile() {
    return home().existingProfile(namedProfile().orElseGet(home()::currentProfile));
  }

  public ClientSettings settings() {
    ClientSettings defaults = ClientSettings.DEFAULT;
    return defaults
        .withNodes(addresses(nodes, "NODE"))
        .withTimeout(setting(timeout, "TIMEOUT").map(Durations::parse).orElse(defaults.timeout()))
        .withStale(stale || isSet("STALE"))
        .withMaxAge(setting(maxAge, "MAX_AGE").map(Durations::parse).orElse(defaults.maxAge()));
  }

  /** Returns what the flags ask for. A verdict is checked against the given trust. */
  public Safeguards safeguards(Trust trust) {
    return new Safeguards(
        setting(judge, "JUDGE").map(NodeAddress::parse).orElse(null),
        addresses(witnesses, "WITNESS"),
        setting(verdict, "VERDICT")
            .map(file -> firstFalseHeader(Path.of(file), trust))
            .orElse(Long.MAX_VALUE));
  }

  public TreeClient open() {
    Path file = profileFile();
    if (shard != null && shard < Shard.FIRST) {
      throw new InputException("Shards are numbered from 1, not %d.", shard);
    }
    return TreeClient.open(
        file, settings(), requireNonNullElse(shard, TreeClient.ANY), this::safeguards);
  }

  /** Connects to one chain: the chosen shard, or the profile's own. */
  public ChainClient connect() {
    return open().main();
  }

  public TreeWriter writer(TreeClient tree, @Nullable String key) {
    return tree.writer(
        signingKey(key),
        setting(dispatch, "DISPATCH")
            .map(Dispatcher.Policy::parse)
            .orElse(Dispatcher.Policy.USUAL));
  }

  public SigningKey signingKey(@Nullable String key) {
    return home()
        .signingKey(setting(key, "KEY").orElseGet(() -> Profile.read(profileFile()).key()));
  }

  public static long firstFalseHeader(Path file, Trust trust) {
    VerdictFile stated = VerdictFile.parse(JsonFile.readEvidence(file, "verdict"));
    if (!stated.chainId().equals(trust.chainId())) {
      throw new InputException(
          "%s is about the chain %s, but the profile trusts %s.",
          file, Printable.brief(stated.chainId()), Printable.brief(trust.chainId()));
    }
    Verdict checked = stated.verify(trust);
    if (!checked.kind().endsChain()) {
      progress(
          "The verdict is '" + checked.kind().label() + "', so the chain's answers still hold.");
    }
    return checked.firstFalseHeader();
  }

  private static List<NodeAddress> addresses(List<String> flags, String variable) {
    return setting(flags.isEmpty() ? null : String.join(",", flags), variable).stream()
        .flatMap(list -> Stream.of(list.split(",", -1)))
        .map(String::strip)
        .map(NodeAddress::parse)
        .toList();
  }
}
