package io.quorate.gateway;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * How a gateway runs.
 *
 * @param otherHosts the names, beside its own and loopback's, under which it may be addressed
 * @param origins the sites whose pages may use the relay routes
 * @param signs whether it has a key of its own
 * @param token what a caller must show
 * @param readers who may read without it
 * @param publicWrites whether it relays an envelope without it
 * @param imports a folder for uploads, and for how far each import is
 */
public record GatewaySettings(
    NodeAddress listen,
    List<String> otherHosts,
    List<String> origins,
    boolean signs,
    String token,
    Readers readers,
    boolean publicWrites,
    Path imports) {
  /** Who may read without the token. */
  public enum Readers {
    NOBODY,
    ANYONE_IF_CHAIN_IS_OPEN,
    ANYONE
  }

  public GatewaySettings {
    otherHosts = List.copyOf(otherHosts);
    origins = origins.stream().map(GatewaySettings::origin).toList();
  }

  @Override
  public String toString() {
    return "the gateway on " + listen;
  }

  /** Spells an origin as a browser does. */
  private static String origin(String typed) {
    String origin =
        typed
            .strip()
            .toLowerCase(Locale.ROOT)
            .replaceFirst("/$", "")
            .replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
    if (!origin.matches("https?://([a-z0-9.-]+|\\[[0-9a-f:]+])(:[0-9]{1,5})?")) {
      throw new InputException(
          "An origin is a scheme and a host with no path, such as https://app.example.org, not %s.",
          Printable.brief(typed));
    }
    return origin;
  }
}
