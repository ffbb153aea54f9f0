package io.quorate.gateway;

import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a gateway runs.
 *
 * @param otherHosts the names, beside its own and loopback's, under which it may be addressed
 * @param token what a caller must show
 * @param readers who may read without it
 * @param judge whose cases the console shows
 * @param imports a folder for uploads, and for how far each import is
 */
public record GatewaySettings(
    NodeAddress listen,
    List<String> otherHosts,
    String token,
    Readers readers,
    @Nullable NodeAddress judge,
    Path imports) {
  /** Who may read without the token. */
  public enum Readers {
    NOBODY,
    ANYONE_IF_CHAIN_IS_OPEN,
    ANYONE
  }

  public GatewaySettings {
    otherHosts = List.copyOf(otherHosts);
  }

  @Override
  public String toString() {
    return "the gateway on " + listen;
  }
}
