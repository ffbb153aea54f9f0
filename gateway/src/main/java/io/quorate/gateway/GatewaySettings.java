package io.quorate.gateway;

import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a gateway runs.
 *
 * @param otherHosts the names, beside its own and loopback's, under which it may be addressed
 * @param token what a caller must show to use the signing key
 * @param closed whether reads need the token too
 * @param judge whose cases the console shows
 * @param imports a folder for uploads, and for how far each import is
 */
public record GatewaySettings(
    String host,
    int port,
    List<String> otherHosts,
    String token,
    boolean closed,
    @Nullable NodeAddress judge,
    Path imports) {
  public GatewaySettings {
    otherHosts = List.copyOf(otherHosts);
  }
}
