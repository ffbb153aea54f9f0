package io.quorate.cli.gateway;

import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.gateway.Gateway;
import io.quorate.gateway.GatewaySettings;
import io.quorate.protocol.InputException;
import io.quorate.proxy.rpc.NodeAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "serve",
    description = {
      "Serve a verifying HTTP API and the console, until stopped.",
      "It signs with your key, unless --no-key is given. Requests need its token: QUORATE_TOKEN, or"
          + " one that it makes once and keeps in QUORATE_HOME/gateway-token. On an open chain,"
          + " reads do not."
    },
    footer = {
      "  quorate serve",
      "  quorate serve --listen 0.0.0.0:8080 --allow-host quorate.example.org"
    })
public final class ServeCommand extends ClientAction {
  private static final int LEAST_TOKEN = 16;

  @Option(
      names = "--listen",
      order = 1,
      paramLabel = "HOST:PORT",
      description = "Where to listen (default: 127.0.0.1:26090).")
  String listen = "127.0.0.1:26090";

  @Option(
      names = "--allow-host",
      order = 2,
      split = ",",
      paramLabel = "NAME",
      description = "Also answer requests for this host name.")
  List<String> hosts = new ArrayList<>();

  @Option(
      names = "--key",
      order = 3,
      paramLabel = "NAME",
      description = "Sign with this key (default: the profile's, or your only one).")
  @Nullable String key;

  @Option(
      names = "--no-key",
      order = 3,
      description =
          "Sign nothing. Clients can still read, and send writes that they have signed themselves.")
  boolean keyless;

  @Option(
      names = "--allow-origin",
      order = 2,
      split = ",",
      paramLabel = "URL",
      description =
          "Let this site's pages use the routes under /v1/relay/, such as https://app.example.org.")
  List<String> origins = new ArrayList<>();

  @Option(
      names = "--private",
      order = 4,
      description = "Ask for the token on reads even if the chain is open.")
  boolean closed;

  @Option(
      names = "--public",
      order = 5,
      description = "Let anyone read without the token, even if the chain is closed.")
  boolean open;

  @Option(
      names = "--public-writes",
      order = 6,
      description = "Pass on writes that clients have signed themselves, without the token.")
  boolean publicWrites;

  @Override
  protected Exit run(Report report) {
    logWithTime();
    if (closed && open) {
      throw new InputException("Choose one of --private and --public.");
    }
    if (keyless && key != null) {
      throw new InputException("Choose one of --key and --no-key.");
    }
    NodeAddress address = NodeAddress.listening(listen);
    String token = context().variables().get("QUORATE_TOKEN").orElseGet(home()::gatewayToken);
    if (!token.matches("[A-Za-z0-9._~-]{" + LEAST_TOKEN + ",}")) {
      throw new InputException(
          "The token must have %d or more letters, digits, '.', '_', '~' and '-'.", LEAST_TOKEN);
    }
    // The gateway keeps to this profile, whichever becomes the current one later.
    pinProfile();
    Gateway gateway =
        new Gateway(
            () -> open(key),
            new GatewaySettings(
                address,
                hosts,
                origins,
                !keyless,
                token,
                closed
                    ? GatewaySettings.Readers.NOBODY
                    : open
                        ? GatewaySettings.Readers.ANYONE
                        : GatewaySettings.Readers.ANYONE_IF_CHAIN_IS_OPEN,
                publicWrites,
                home().imports()));

    String base =
        "http://"
            + (Set.of("0.0.0.0", "[::]").contains(address.host()) ? "localhost" : address.host())
            + ":"
            + gateway.port()
            + "/";
    report.text("FINGERPRINT", gateway.fingerprint());
    report.text("API", base + "openapi.json");
    report.text(
        "TOKEN",
        "as in "
            + (context().variables().get("QUORATE_TOKEN").isPresent()
                ? "QUORATE_TOKEN"
                : home().folder().resolve("gateway-token")));
    // Under systemd nobody is there to follow the link, and others may read the journal.
    report.text(
        "CONSOLE",
        base
            + (context().variables().get("JOURNAL_STREAM").isPresent()
                    && context().variables().get("TERM").isEmpty()
                ? ""
                : "#login=" + gateway.issueLoginCode()));
    report.ok();
    return serveUntilStopped(gateway::close);
  }
}
