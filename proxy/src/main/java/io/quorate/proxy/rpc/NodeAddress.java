package io.quorate.proxy.rpc;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Set;

/**
 * Where a node's RPC, or a Judge, is: {@code HOST:PORT}, or an {@code http} or {@code https} URL.
 */
public record NodeAddress(URI uri) {
  public static NodeAddress parse(String text) {
    boolean url = text.contains("://");
    try {
      URI uri = new URI(url ? text.replaceFirst("^tcp://", "http://") : "http://" + text);
      if (Set.of("http", "https").contains(String.valueOf(uri.getScheme()))
          && uri.getHost() != null
          && uri.getUserInfo() == null
          && uri.getPort() != 0
          && uri.getPort() <= 65_535
          && (url || uri.getPort() > 0)) {
        return new NodeAddress(uri);
      }
    } catch (URISyntaxException e) {
      throw invalid(text);
    }
    throw invalid(text);
  }

  public static List<NodeAddress> parse(List<String> texts) {
    return texts.stream().map(String::strip).map(NodeAddress::parse).toList();
  }

  /** Reads the {@code HOST:PORT} on which one of our servers is to listen. */
  public static URI listening(String text) {
    if (text.contains("/")) {
      throw new InputException(
          "--listen takes HOST:PORT. For https, put a reverse proxy in front.");
    }
    return parse(text).uri();
  }

  public static NodeAddress loopback(int port) {
    return parse("127.0.0.1:" + port);
  }

  public boolean isSecure() {
    return "https".equals(uri.getScheme());
  }

  private static InputException invalid(String text) {
    return new InputException(
        "An address is HOST:PORT, or an http or https URL without a user name, not %s.",
        Printable.brief(text));
  }

  @Override
  public String toString() {
    return !isSecure() && uri.getPort() > 0
        ? uri.toString().substring("http://".length())
        : uri.toString();
  }
}
