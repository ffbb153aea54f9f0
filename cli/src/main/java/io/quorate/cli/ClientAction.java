package io.quorate.cli;

import io.quorate.proxy.Proxy;
import io.quorate.proxy.Settings;
import io.quorate.proxy.files.Home;
import io.quorate.proxy.rpc.NodeAddress;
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
abstract class ClientAction extends Action {
  @Option(
      names = "--node",
      order = 50,
      paramLabel = "ADDR",
      description =
          "Ask only this node: HOST:PORT or a URL. Repeat it, or use commas, for several.")
  List<String> nodes = new ArrayList<>();

  @Option(
      names = "--profile",
      order = 51,
      paramLabel = "NAME",
      description = "Use this profile, not the current one.")
  @Nullable String profile;

  @Option(
      names = "--timeout",
      order = 52,
      paramLabel = "TIME",
      description = "How long to wait (default: 10s).")
  @Nullable String timeout;

  @Option(
      names = "--max-age",
      order = 53,
      paramLabel = "TIME",
      description = "The oldest signed header that a read accepts (default: 60s).")
  @Nullable String maxAge;

  final Home home = Home.fromEnvironment();

  static Optional<String> setting(@Nullable String flag, String variable) {
    return Optional.ofNullable(flag).or(() -> Home.variable("QUORATE_" + variable));
  }

  Optional<String> namedProfile() {
    return setting(profile, "PROFILE");
  }

  Path profileFile() {
    return home.existingProfile(namedProfile().orElseGet(home::currentProfile));
  }

  Settings settings() {
    Settings defaults = Settings.DEFAULT;
    return defaults
        .withNodes(
            setting(nodes.isEmpty() ? null : String.join(",", nodes), "NODE").stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(String::strip)
                .map(NodeAddress::parse)
                .toList())
        .withTimeout(setting(timeout, "TIMEOUT").map(Durations::parse).orElse(defaults.timeout()))
        .withMaxAge(setting(maxAge, "MAX_AGE").map(Durations::parse).orElse(defaults.maxAge()));
  }

  Proxy connect() {
    return new Proxy(profileFile(), settings());
  }
}
