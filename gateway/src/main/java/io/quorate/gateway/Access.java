package io.quorate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.quorate.protocol.Printable;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps other sites' pages out altogether, and keeps the signing key for those who have the token.
 */
final class Access {
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

  private final Set<String> hosts;
  private final byte[] authorization;

  Access(GatewaySettings settings) {
    hosts =
        Stream.concat(
                Stream.concat(LOOPBACK.stream(), Stream.of(settings.host())),
                settings.otherHosts().stream())
            .map(Access::bare)
            .collect(toSet());
    authorization = settings.token().getBytes(UTF_8);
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
    String given =
        requireNonNullElse(request.header("Authorization"), "").replaceFirst("(?i)^Bearer +", "");
    if (!java.security.MessageDigest.isEqual(authorization, given.getBytes(UTF_8))) {
      request.header("WWW-Authenticate", "Bearer");
      throw new HttpResponseException(
          401,
          "This needs the token that 'quorate serve' printed, as: Authorization: Bearer TOKEN");
    }
  }

  /** To plain HTTP beyond loopback, a browser may not say which site's page is asking. */
  void checkTokenBeyondLoopback(Context request) {
    if (!LOOPBACK.contains(bare(requireNonNullElse(request.header("Host"), "")))) {
      checkToken(request);
    }
  }

  private static String bare(String host) {
    return host.strip().replaceFirst(":[0-9]+$", "").toLowerCase(Locale.ROOT);
  }
}
