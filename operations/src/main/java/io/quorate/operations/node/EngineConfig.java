package io.quorate.operations.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.node.peers.PeerAddress;
import io.quorate.operations.host.Ports;
import io.quorate.operations.host.Templates;
import io.quorate.protocol.InputException;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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

  /** The template's timeouts, and what takes their place if blocks cross a network. */
  private static final Map<String, String> REMOTE_TIMEOUTS =
      Map.of(
          "timeout_propose = \"1s\"",
          "timeout_propose = \"4s\"",
          "timeout_prevote = \"300ms\"",
          "timeout_prevote = \"2s\"",
          "timeout_precommit = \"300ms\"",
          "timeout_precommit = \"1s\"");

  /** It also shows that they have been changed once, so that an operator can change them back. */
  private static final String REMOTE_COMMENT =
      "# Lengthened, so that the largest block reaches every peer over links of 10 Mbit/s.";

  /**
   * The engine's variables can overrule only what the file names. These are the defaults of what
   * {@link EngineLaunch} overrules.
   */
  private static final List<Setting> OVERRULED =
      List.of(
          new Setting("", "filter_peers", "false"),
          new Setting("p2p", "external_address", "\"\""),
          new Setting("p2p", "allow_duplicate_ip", "false"));

  private static final int ENGINES_INBOUND_PEERS = 40;

  private record Setting(String section, String key, String value) {}

  private static final int MOST_BYTES = 1_000_000;

  /**
   * Listens for peers on every interface, unless the host that they dial is loopback.
   *
   * @param dialled that host, with a port if a router forwards another than the node's own
   */
  public void write(String name, Ports ports, String dialled, List<String> peers) {
    String endpoint = ports.p2pAt(dialled);
    String host = endpoint.substring(0, endpoint.lastIndexOf(':'));
    String config = Templates.read("config.toml");
    for (var setting :
        Map.of(
                "name",
                name.replaceAll("[^A-Za-z0-9._-]", "_"),
                "peers",
                String.join(",", peers),
                "p2p",
                (isLoopback(host) ? host : host.equals("localhost") ? LOOPBACK : "0.0.0.0")
                    + ":"
                    + ports.p2p(),
                "external",
                isLoopback(host) ? "" : endpoint,
                "rpc",
                LOOPBACK + ":" + ports.rpc(),
                "relay",
                LOOPBACK + ":" + ports.relay())
            .entrySet()) {
      config = config.replace("${" + setting.getKey() + "}", setting.getValue());
    }
    Disk.write(file, config);
    if (hasRemotePeers()) {
      prepareForRemotePeers();
    }
  }

  /** Whether links to the engine's peers may cross a network. Its node then carries them. */
  public boolean hasRemotePeers() {
    return !isLoopback(listening().host())
        || !peers().stream().allMatch(peer -> isLoopback(peer.host()));
  }

  /** Returns where the node listens for peers. */
  NodeAddress listening() {
    return NodeAddress.listening(
        value("p2p", "laddr").orElse("0.0.0.0:26656").replaceFirst("^tcp://", ""));
  }

  /** Returns the port that peers dial, which behind NAT may be another than the node listens on. */
  int externalPort() {
    return value("p2p", "external_address")
        .filter(address -> !address.isEmpty())
        .map(address -> NodeAddress.parse(address.replaceFirst("^tcp://", "")).port())
        .orElseGet(() -> listening().port());
  }

  List<PeerAddress> peers() {
    return list("persistent_peers").map(PeerAddress::parse).toList();
  }

  /** Returns how many peers that are not listed may dial the engine. */
  int mostOtherPeers() {
    return value("p2p", "max_num_inbound_peers")
        .filter(count -> count.matches("[0-9]{1,9}"))
        .map(Integer::parseInt)
        .orElse(ENGINES_INBOUND_PEERS);
  }

  /** Returns the ids of the peers that do not count towards the engine's limit. */
  List<String> unconditionalPeers() {
    return Stream.concat(list("unconditional_peer_ids"), peers().stream().map(PeerAddress::id))
        .distinct()
        .toList();
  }

  /**
   * Gives blocks and votes time to cross a network, unless the operator has chosen the times, and
   * adds the settings that the file must name.
   */
  void prepareForRemotePeers() {
    String before = text();
    String config = before;
    for (var timeout :
        before.contains(REMOTE_COMMENT)
            ? Set.<Map.Entry<String, String>>of()
            : REMOTE_TIMEOUTS.entrySet()) {
      config =
          config.replace(
              "\n" + timeout.getKey(), "\n" + REMOTE_COMMENT + "\n" + timeout.getValue());
    }
    for (Setting needed : OVERRULED) {
      if (value(needed.section(), needed.key()).isEmpty()) {
        String line = Matcher.quoteReplacement(needed.key() + " = " + needed.value());
        config =
            needed.section().isEmpty()
                ? config.replaceFirst("(?m)^[ \\t]*\\[", line + "\n\n$0")
                : config.replaceFirst(
                    "(?m)^[ \\t]*\\[" + needed.section() + "\\].*$", "$0\n" + line);
      }
    }
    if (!config.equals(before)) {
      Disk.write(file, config);
    }
  }

  private static boolean isLoopback(String host) {
    return host.matches("127(\\.[0-9]+){3}");
  }

  private Stream<String> list(String key) {
    return value("p2p", key).stream()
        .flatMap(Pattern.compile(",")::splitAsStream)
        .map(String::strip)
        .filter(item -> !item.isEmpty());
  }

  /** Takes an empty section for the settings before the first. */
  private Optional<String> value(String section, String key) {
    try {
      JsonNode config = new com.fasterxml.jackson.dataformat.toml.TomlMapper().readTree(text());
      return Optional.ofNullable((section.isEmpty() ? config : config.path(section)).get(key))
          .map(JsonNode::asText);
    } catch (com.fasterxml.jackson.core.JsonProcessingException e) {
      throw new InputException(
          "%s is not valid TOML: %s, on line %d.",
          file, e.getOriginalMessage(), e.getLocation().getLineNr());
    }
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
    return value("statesync", "enable").equals(Optional.of("true"));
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
