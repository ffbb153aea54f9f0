package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** A running 'quorate serve', and a caller of it. */
final class TestGateway implements AutoCloseable {
  final int port;
  final String token;
  final String console;

  private final Process process;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  TestGateway(TestCluster cluster, String options) throws IOException {
    port = FreePorts.base() + 80;
    Path log = cluster.user.file("gateway.log");
    process =
        cluster.user.spawn(
            "./quorate serve --listen 127.0.0.1:"
                + port
                + (options.contains("--timeout") ? " " : " --timeout 60s ")
                + options,
            log);
    User.patiently().until(() -> !process.isAlive() || Files.readString(log).contains("OK\n"));
    Output printed = new Output("serve", 0, Files.readString(log), "");
    token = cluster.user.home.gatewayToken();
    console = printed.line("CONSOLE");
  }

  HttpRequest.Builder request(String path) {
    return anonymous(path).header("Authorization", "Bearer " + token);
  }

  HttpRequest.Builder anonymous(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .timeout(User.PATIENCE);
  }

  /** Takes JSON with single quotes. */
  HttpRequest.Builder post(String path, String json) {
    return request(path).POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')));
  }

  <T> CompletableFuture<HttpResponse<T>> send(
      HttpRequest.Builder request, HttpResponse.BodyHandler<T> reader) {
    return http.sendAsync(request.build(), reader);
  }

  @CanIgnoreReturnValue
  JsonNode expect(int status, HttpRequest.Builder request) {
    HttpResponse<String> reply = send(request, HttpResponse.BodyHandlers.ofString()).join();
    assertThat(reply.statusCode()).as("%s: %s", reply.uri(), reply.body()).isEqualTo(status);
    return Json.parse(reply.body().getBytes(UTF_8));
  }

  JsonNode get(String path) {
    return expect(200, request(path));
  }

  /** As kill -9. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
