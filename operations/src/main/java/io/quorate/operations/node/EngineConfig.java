package io.quorate.operations.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.operations.host.Ports;
import io.quorate.operations.host.Templates;
import io.quorate.protocol.InputException;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.proxy.files.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The engine's config.toml. It is the operator's to edit, so after it is written only single
 * settings change.
 */
public record EngineConfig(Path file) {
  public static final String LOOPBACK = "127.0.0.1";

  private static final Pattern ABCI =
      Pattern.compile("(?m)^proxy_app *= *\"((?:[^\"\\\\\\n]|\\\\.)*+)\"");
  private static final String ABCI_COMMENT =
      "# Quorate keeps this path up to date. A tcp:// address is left as it is.";
  private static final int MOST_BYTES = 1_000_000;

  /** Listens for peers on every interface, unless the host that they dial is loopback. */
  public void write(String name, Ports ports, String host, List<String> peers) {
    String config = Templates.read("config.toml");
    for (var setting :
        Map.of(
                "name", name.replaceAll("[^A-Za-z0-9._-]", "_"),
                "peers", String.join(",", peers),
                "p2p",
                    (host.matches("127(\\.[0-9]+){3}")
                            ? host
                            : host.equals("localhost") ? LOOPBACK : "0.0.0.0")
                        + ":"
                        + ports.p2p(),
                "rpc", LOOPBACK + ":" + ports.rpc(),
                "relay", LOOPBACK + ":" + ports.relay())
            .entrySet()) {
      config = config.replace("${" + setting.getKey() + "}", setting.getValue());
    }
    Disk.write(file, config);
  }

  /** Returns the Unix socket that the engine dials, unless it dials a TCP address. */
  Optional<Path> abciSocket() {
    Matcher setting = ABCI.matcher(text());
    return setting.find() && setting.group(1).startsWith("unix://")
        ? Optional.of(
            Path.of(setting.group(1).substring("unix://".length()).replaceAll("\\\\(.)", "$1")))
        : Optional.empty();
  }

  /**
   * Whether it has the TCP port that nodes were first made with, and not by the operator's choice.
   */
  boolean hasFirstAbciPort(Ports ports) {
    String config = text();
    return !config.contains(ABCI_COMMENT)
        && config.contains("\nproxy_app = \"tcp://" + LOOPBACK + ":" + ports.abci() + "\"");
  }

  void setAbciSocket(Path socket) {
    String config = text();
    Disk.write(
        file,
        ABCI.matcher(config)
            .replaceFirst(
                Matcher.quoteReplacement(
                    (config.contains(ABCI_COMMENT) ? "" : ABCI_COMMENT + "\n")
                        + "proxy_app = \"unix://"
                        + socket.toString().replaceAll("[\\\\\"]", "\\\\$0")
                        + "\"")));
  }

  public void setPeers(List<String> peers) {
    Disk.write(file, with(text(), "p2p", "persistent_peers", '"' + String.join(",", peers) + '"'));
  }

  public boolean syncs() {
    Matcher enable = setting(text(), "statesync", "enable");
    return enable.find() && enable.group(1).startsWith("true");
  }

  void syncFrom(VerifiedHeader trusted) {
    String enabled = with(text(), "statesync", "enable", "true");
    Disk.write(
        file,
        with(
            with(enabled, "statesync", "trust_height", Long.toString(trusted.height())),
            "statesync",
            "trust_hash",
            "\"" + trusted.hash() + '"'));
  }

  void syncFromGenesis() {
    if (syncs()) {
      Disk.write(file, with(text(), "statesync", "enable", "false"));
    }
  }

  private String with(String config, String section, String key, String value) {
    Matcher setting = setting(config, section, key);
    if (!setting.find()) {
      throw new InputException("%s has no %s under [%s].", file, key, section);
    }
    return config.substring(0, setting.start(1)) + value + config.substring(setting.end(1));
  }

  private static Matcher setting(String config, String section, String key) {
    return Pattern.compile("(?m)^\\[" + section + "\\](?s:.*?)^" + key + " *= *(.*)$")
        .matcher(config);
  }

  private String text() {
    return new String(Disk.read(file, MOST_BYTES), UTF_8);
  }
}
