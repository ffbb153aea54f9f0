package io.quorate.gateway;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.quorate.client.QuorateException;
import io.quorate.protocol.Printable;
import io.quorate.proxy.chain.ChainClient;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Keeps other sites' pages out altogether, and keeps the tree and the signing key for those who
 * have the token. The caller writes the Host header, so that can only ever refuse a request.
 */
final class Access {
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

  private final Set<String> hosts;
  private final GatewaySettings settings;
  private final TreeConnection connection;
  private final ConsoleLogin login = new ConsoleLogin();
  private final Map<String, Boolean> open = new ConcurrentHashMap<>();

  Access(GatewaySettings settings, TreeConnection connection) {
    this.settings = settings;
    this.connection = connection;
    hosts =
        Stream.concat(
                Stream.concat(LOOPBACK.stream(), Stream.of(settings.listen().host())),
                settings.otherHosts().stream())
            .map(Access::bare)
            .collect(toSet());
  }

  ConsoleLogin login() {
    return login;
  }

  void checkSite(Context request) {
    request
        .header(
            "Content-Security-Policy",
            "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
        .header("X-Content-Type-Options", "nosniff")
        .header("Cross-Origin-Resource-Policy", "same-origin")
        .header("Referrer-Policy", "same-origin")
        .header("Cache-Control", "no-store");
    // A site can point a name of its own at this address, and would then count as the same origin.
    String host = requireNonNullElse(request.header("Host"), "");
    if (!hosts.contains(bare(host))) {
      throw new HttpResponseException(
          403,
          "This gateway does not answer for the host "
              + Printable.brief(host)
              + ". Start it with --allow-host.");
    }
    String origin = request.header("Origin");
    if (origin != null
        && settings.origins().contains(origin)
        && request.path().startsWith(RelayRoutes.PREFIX)) {
      request
          .header("Access-Control-Allow-Origin", origin)
          .header("Access-Control-Allow-Headers", "Authorization, Content-Type")
          .header("Access-Control-Max-Age", "600")
          .header("Vary", "Origin");
      return;
    }
    String site = requireNonNullElse(request.header("Sec-Fetch-Site"), "none");
    String referer = request.header("Referer");
    if ((referer != null
            && !referer.replaceFirst("^https?://([^/]*).*", "$1").equalsIgnoreCase(host))
        || (origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host))
        || !Set.of("none", "same-origin").contains(site)) {
      throw new HttpResponseException(
          403,
          "Requests from another site's page are refused. Type the gateway's address yourself.");
    }
  }

  void checkToken(Context request) {
    if (!hasToken(request)) {
      request.header("WWW-Authenticate", "Bearer");
      throw new HttpResponseException(
          401,
          (request.header("Authorization") == null ? "" : "That token is wrong. ")
              + "This needs the gateway's token, as: Authorization: Bearer TOKEN. It is"
              + " QUORATE_TOKEN, or the file gateway-token in its QUORATE_HOME.");
    }
  }

  /** Refuses a request that the gateway would have to sign, if it has no key. */
  void checkSigns() {
    if (!settings.signs()) {
      throw new HttpResponseException(
          501,
          "This gateway has no key of its own, so nothing was written. Sign the write yourself, and"
              + " send it to /v1/relay/envelope.");
    }
  }

  /** The nodes may be out of the caller's reach, and on an open chain any key can write. */
  void checkRelayedWrite(Context request) {
    if (!settings.publicWrites()) {
      checkToken(request);
    }
  }

  void checkRead(Context request) {
    if (!mayRead(request)) {
      checkToken(request);
    }
  }

  boolean mayRead(Context request) {
    return hasToken(request)
        || switch (settings.readers()) {
          case NOBODY -> false;
          case ANYONE_IF_CHAIN_IS_OPEN -> isChainOpen();
          case ANYONE -> true;
        };
  }

  /**
   * There are few slots for streams. To plain HTTP beyond loopback, a browser may not say which
   * site's page is asking, and any page could take them all.
   */
  void checkStream(Context request) {
    if (!settings.listen().isLoopback() || !settings.otherHosts().isEmpty()) {
      checkToken(request);
    }
  }

  private boolean hasToken(Context request) {
    String given =
        requireNonNullElse(request.header("Authorization"), "").replaceFirst("(?i)^Bearer +", "");
    return ConsoleLogin.matches(settings.token(), given) || login.isSession(given);
  }

  /** That is fixed at the genesis. Until a node has proved it, the chain counts as closed. */
  private boolean isChainOpen() {
    ChainClient chain = connection.client().main();
    Boolean known = open.get(chain.chainId());
    if (known == null) {
      try {
        known = chain.readLastTrue().chain().getOpen();
        open.put(chain.chainId(), known);
      } catch (QuorateException e) {
        return false;
      }
    }
    return known;
  }

  private static String bare(String host) {
    return host.strip().replaceFirst(":[0-9]+$", "").toLowerCase(Locale.ROOT);
  }
}
