package io.quorate.cli.common;

import io.quorate.protocol.InputException;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.profile.VerdictFiles;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.tree.ClientBuilder;
import io.quorate.proxy.tree.TreeClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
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
  protected List<String> nodes = new ArrayList<>();

  @Option(
      names = "--profile",
      order = 51,
      paramLabel = "NAME",
      description = "Use this profile, not the current one.")
  @Nullable String profile;

  @Option(
      names = "--timeout",
      order = 52,
      paramLabel = "DURATION",
      description = "How long a read may take, and a write may wait for its block (default: 10s).")
  @Nullable String timeout;

  @Option(
      names = "--stale",
      order = 53,
      description =
          "Let reads take any state up to --max-age old. They may miss others' writes, but need no"
              + " quorum.")
  boolean stale;

  @Option(
      names = "--max-age",
      order = 53,
      paramLabel = "DURATION",
      description =
          "The oldest signed header that a stale read accepts (default: 60s). On an idle chain even"
              + " the newest is up to 20s old.")
  @Nullable String maxAge;

  @Option(
      names = "--judge",
      order = 54,
      paramLabel = "URL",
      description =
          "Ask this Judge whether the chain is proved false, and if so refuse its answers.")
  protected @Nullable String judge;

  @Option(
      names = "--verdict",
      order = 55,
      paramLabel = "FILE",
      description = "Check this verdict, and refuse answers from the height that it proves false.")
  protected @Nullable String verdict;

  @Option(
      names = "--witness",
      order = 56,
      paramLabel = "ADDR",
      description =
          "Also ask this node for each header, to catch validators who sign two different chains."
              + " Repeat it, or use commas, for several.")
  protected List<String> witnesses = new ArrayList<>();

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
          "How to choose the shard for a call that any of them can run: signals (the default),"
              + " shortest or round-robin.")
  @Nullable String dispatch;

  private boolean isSet(String variable) {
    return switch (setting(null, variable).orElse("0")) {
      case "1", "true" -> true;
      case "0", "false" -> false;
      default -> throw new InputException("QUORATE_%s is 1, true, 0 or false.", variable);
    };
  }

  protected Optional<String> namedProfile() {
    return setting(profile, "PROFILE");
  }

  protected void pinProfile() {
    profile = namedProfile().orElseGet(home()::currentProfile);
  }

  protected Path profileFile() {
    return home().existingProfile(namedProfile().orElseGet(home()::currentProfile));
  }

  protected ClientSettings settings() {
    ClientSettings defaults = ClientSettings.DEFAULT;
    return defaults
        .withEnvironment(environment())
        .withNodes(addresses(nodes, "NODE"))
        .withTimeout(timeout(timeout))
        .withStale(stale || isSet("STALE"))
        .withMaxAge(setting(maxAge, "MAX_AGE").map(Durations::parse).orElse(defaults.maxAge()));
  }

  /** Returns what the flags ask for. A verdict is checked against the given trust. */
  protected Safeguards safeguards(Trust trust) {
    return new Safeguards(
        setting(judge, "JUDGE").map(NodeAddress::parse).orElse(null),
        addresses(witnesses, "WITNESS"),
        setting(verdict, "VERDICT")
            .map(file -> VerdictFiles.firstFalseHeader(Path.of(file), trust))
            .orElse(Long.MAX_VALUE));
  }

  public TreeClient open() {
    return open(null);
  }

  /** Takes the flag that names the key for its writes. */
  public TreeClient open(@Nullable String key) {
    if (shard != null && shard < Shard.FIRST) {
      throw new InputException("Shards are numbered from 1, not %d.", shard);
    }
    ClientBuilder client =
        new ClientBuilder().home(home().folder()).settings(settings()).safeguards(this::safeguards);
    namedProfile().ifPresent(client::profile);
    setting(key, "KEY").ifPresent(client::key);
    setting(dispatch, "DISPATCH").ifPresent(client::dispatch);
    Optional.ofNullable(shard).ifPresent(client::shard);
    return client.connect();
  }

  /**
   * Does work that writes. If the command is interrupted meanwhile, it reports the id of what was
   * sent.
   */
  protected final <T> T interruptibly(TreeClient tree, Supplier<T> work) {
    Interruption interruption = new Interruption(tree.writer(), newReport());
    try (interruption) {
      return work.get();
    }
  }

  private List<NodeAddress> addresses(List<String> flags, String variable) {
    return setting(flags.isEmpty() ? null : String.join(",", flags), variable).stream()
        .flatMap(list -> Stream.of(list.split(",", -1)))
        .map(String::strip)
        .map(NodeAddress::parse)
        .toList();
  }
}
