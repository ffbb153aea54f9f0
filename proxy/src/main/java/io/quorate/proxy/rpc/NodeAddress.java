package io.quorate.proxy.rpc;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/**
 * Where a node's RPC, or a Judge, is: {@code HOST:PORT}, or an {@code http} or {@code https} URL.
 */
public final class NodeAddress {
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(?:\\[[^\\]]+\\]|[^:/?#]+):[0-9]+(?:[/?#].*)?");

  private final HttpUrl url;
  private final String text;

  private NodeAddress(HttpUrl url, String text) {
    this.url = url;
    this.text = text;
  }

  public static NodeAddress parse(String typed) {
    boolean hasScheme = typed.contains("://");
    String full = hasScheme ? typed.replaceFirst("^tcp://", "http://") : "http://" + typed;
    HttpUrl url = full.chars().anyMatch(c -> c <= ' ' || c == '\\') ? null : HttpUrl.parse(full);
    if (url == null
        || !url.username().isEmpty()
        || !url.password().isEmpty()
        || !(hasScheme || HOST_AND_PORT.matcher(typed).matches())) {
      // What stands before an @ may be a password.
      throw new InputException(
          "An address is HOST:PORT, or an http or https URL without a user name, not %s.",
          Printable.brief(typed.replaceFirst("[^/]*@", "...@")));
    }
    String rest = full.substring(full.indexOf("://") + "://".length());
    return new NodeAddress(
        url,
        !url.isHttps() && HOST_AND_PORT.matcher(rest).matches()
            ? rest
            : url.scheme() + "://" + rest);
  }

  public static List<NodeAddress> parse(List<String> texts) {
    return texts.stream().map(String::strip).map(NodeAddress::parse).toList();
  }

  /** Reads the {@code HOST:PORT} on which one of our servers is to listen. */
  public static NodeAddress listening(String text) {
    if (text.contains("/")) {
      throw new InputException(
          "--listen takes HOST:PORT. For https, put a reverse proxy in front.");
    }
    NodeAddress address = parse(text);
    if (new InetSocketAddress(address.host(), address.port()).isUnresolved()) {
      throw new InputException(
          "Cannot listen on %s: no address is known for that host name.", address);
    }
    return address;
  }

  public static NodeAddress loopback(int port) {
    return parse("127.0.0.1:" + port);
  }

  public HttpUrl url() {
    return url;
  }

  /** Returns the host's name or address, an IPv6 one in brackets. */
  public String host() {
    return url.host().contains(":") ? "[" + url.host() + "]" : url.host();
  }

  public int port() {
    return url.port();
  }

  boolean isSecure() {
    return url.isHttps();
  }

  public boolean isLoopback() {
    return url.host().matches("localhost|127(\\.[0-9]+){3}|::1");
  }

  /** Returns the scheme, the host and the port. */
  String origin() {
    return url.scheme() + "://" + host() + ":" + port();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NodeAddress address && url.equals(address.url);
  }

  @Override
  public int hashCode() {
    return url.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
