package io.quorate.acceptance;

import io.quorate.operations.node.NodeHome;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Plain requests to a server on loopback. */
final class Web {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private Web() {}

  static HttpResponse<String> get(int port, String path) {
    return HTTP.sendAsync(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(User.PATIENCE)
                .build(),
            HttpResponse.BodyHandlers.ofString())
        .join();
  }

  static long metric(NodeHome node, String name) {
    return (long)
        get(node.ports().metrics(), "/metrics")
            .body()
            .lines()
            .filter(line -> line.startsWith(name + " "))
            .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
            .findFirst()
            .orElseThrow();
  }

  static void awaitHealthy(NodeHome node) {
    User.patiently()
        .ignoreExceptions()
        .until(() -> get(node.ports().metrics(), "/health").statusCode() == 200);
  }
}
