package io.quorate.proxy.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP proxy that the environment names for an address, read as curl reads it.
 *
 * @param variable the variable that names it
 */
record ForwardProxy(String variable, HttpUrl url) {
  /** Loopback is never proxied, as a proxy's own is another machine's. */
  static Optional<ForwardProxy> of(
      NodeAddress address, UnaryOperator<@Nullable String> environment) {
    Function<Stream<String>, Optional<String>> firstSet =
        names ->
            names
                .filter(name -> !requireNonNullElse(environment.apply(name), "").isEmpty())
                .findFirst();
    if (address.isLoopback()
        || firstSet.apply(Stream.of("no_proxy", "NO_PROXY")).map(environment).stream()
            .flatMap(list -> Stream.of(list.split("[,\\s]+", -1)))
            .anyMatch(exception -> covers(exception, address))) {
      return Optional.empty();
    }
    // A web server may set HTTP_PROXY from a request's header, so only the lower-case one counts.
    return firstSet
        .apply(
            address.isSecure()
                ? Stream.of("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")
                : Stream.of("http_proxy", "all_proxy", "ALL_PROXY"))
        .map(name -> parse(name, requireNonNull(environment.apply(name))));
  }

  void applyTo(OkHttpClient.Builder client) {
    client.proxy(
        new java.net.Proxy(
            java.net.Proxy.Type.HTTP, InetSocketAddress.createUnresolved(url.host(), url.port())));
    if (!url.username().isEmpty()) {
      client.proxyAuthenticator(
          (route, challenge) ->
              challenge.request().header("Proxy-Authorization") != null
                  ? null
                  : challenge
                      .request()
                      .newBuilder()
                      .header(
                          "Proxy-Authorization",
                          Credentials.basic(url.username(), url.password(), UTF_8))
                      .build());
    }
  }

  private static ForwardProxy parse(String variable, String value) {
    HttpUrl url = HttpUrl.parse(value.contains("://") ? value : "http://" + value);
    if (url == null || url.isHttps()) {
      throw new NodeFailure(
          variable + " must name an http:// proxy. Change it, or list this host in no_proxy.",
          false);
    }
    return new ForwardProxy(variable, url);
  }

  /** An exception is *, a domain, an address, or a network such as 10.0.0.0/8. */
  private static boolean covers(String exception, NodeAddress address) {
    String host = address.url().host();
    String name = exception.toLowerCase(Locale.ROOT).replaceFirst("^\\*?\\.", "");
    Matcher network =
        Pattern.compile("([0-9]{1,3}(?:\\.[0-9]{1,3}){3})/([0-9]{1,2})").matcher(name);
    if (network.matches() && host.matches("[0-9]{1,3}(\\.[0-9]{1,3}){3}")) {
      return (bitsOf(host) ^ bitsOf(network.group(1)))
              >> Math.max(0, Integer.SIZE - Integer.parseInt(network.group(2)))
          == 0;
    }
    return name.equals("*")
        || host.equals(name)
        || host.endsWith("." + name)
        || name.equals(address.host() + ":" + address.port());
  }

  private static long bitsOf(String ipv4) {
    return Stream.of(ipv4.split("\\.", -1))
        .mapToLong(Long::parseLong)
        .reduce(0, (bits, next) -> (bits << Byte.SIZE) | next);
  }

  /** Leaves the password out. */
  @Override
  public String toString() {
    return "the proxy " + url.host() + ":" + url.port() + " (" + variable + ")";
  }
}
