package io.quorate.acceptance;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.quorate.protocol.Bytes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Credentials, tokens and data reach only those whom they are for. */
class SecretsIT {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("secrets");
  private static final User USER = CLUSTER.user;

  private final HeldCertificate certificate =
      new HeldCertificate.Builder().addSubjectAlternativeName("127.0.0.1").build();
  private final Map<String, Set<String>> heard = new ConcurrentHashMap<>();
  private final List<HttpsServer> servers = new ArrayList<>();

  @BeforeAll
  static void start() throws IOException {
    Files.setPosixFilePermissions(USER.home.folder(), PosixFilePermissions.fromString("rwxr-xr-x"));
    CLUSTER.up("--nodes", 1).write("secret=1");
  }

  @AfterEach
  void stopServers() {
    servers.forEach(server -> server.stop(0));
  }

  @Test
  void aCredentialGoesOnlyToTheOriginsThatItWasGivenFor() throws IOException {
    User client = new User("secrets-client");
    int judgePort = CLUSTER.cluster.judge().port();
    int nodePort = CLUSTER.node(1).ports().rpc();
    client
        .run(
            "trust",
            "--genesis",
            CLUSTER.cluster.genesis(),
            "--node",
            serve("node", nodePort),
            "--judge",
            serve("judge", judgePort),
            "--witness",
            serve("witness", nodePort),
            "--ca",
            Files.writeString(client.file("ca.pem"), certificate.certificatePem()),
            "--credential",
            Files.writeString(client.file("login.txt"), "me:secret"))
        .ok();
    client.run("get", "secret").ok();
    client
        .run(
            "get",
            "secret",
            "--node",
            serve("stranger", nodePort),
            "--judge",
            serve("other judge", judgePort))
        .ok();
    Set<String> nothing = Set.of("nothing");
    assertThat(heard)
        .isEqualTo(
            Map.of(
                "node",
                Set.of("Basic " + Bytes.utf8("me:secret").base64()),
                "judge",
                nothing,
                "witness",
                nothing,
                "stranger",
                nothing,
                "other judge",
                nothing));
  }

  @Test
  void foldersArePrivateAndTheApplicationHasNoPort() throws IOException {
    for (Path folder :
        List.of(USER.home.folder(), CLUSTER.node(1).folder(), CLUSTER.cluster.judge().folder())) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
          .as("%s", folder)
          .isEqualTo("rwx------");
    }
    assertThat(Testbed.HOST.isFree(CLUSTER.node(1).ports().abci())).isTrue();
  }

  @Test
  void aClosedChainsGatewayShowsNothingWithoutTheTokenAndNeverPrintsIt() throws IOException {
    try (TestGateway gateway = new TestGateway(CLUSTER, "")) {
      for (String path :
          List.of(
              "/v1/get?key=secret",
              "/v1/ls",
              "/v1/export",
              "/v1/watch",
              "/v1/status",
              "/v1/blocks")) {
        gateway.expect(401, gateway.anonymous(path).timeout(Duration.ofSeconds(20)));
      }
      assertThat(gateway.expect(200, gateway.anonymous("/health"))).hasToString("{\"ok\":true}");
      assertThat(USER.file("gateway.log")).content().doesNotContain(gateway.token);

      HttpRequest.Builder login =
          gateway
              .anonymous("/v1/login")
              .POST(
                  HttpRequest.BodyPublishers.ofString(
                      "{\"code\":\"" + gateway.console.replaceFirst(".*#login=", "") + "\"}"));
      String session = gateway.expect(200, login).path("session").asText();
      gateway.expect(
          200,
          gateway.anonymous("/v1/get?key=secret").header("Authorization", "Bearer " + session));
      gateway.expect(401, login);
    }
  }

  @Test
  void aPublicGatewayStillGuardsWritesAndNoHostHeaderOpensItsStreams() throws IOException {
    try (TestGateway gateway = new TestGateway(CLUSTER, "--public --allow-host quorate.example")) {
      gateway.expect(200, gateway.anonymous("/v1/get?key=secret"));
      gateway.expect(
          401, gateway.anonymous("/v1/put").POST(HttpRequest.BodyPublishers.ofString("{}")));
      gateway.expect(401, gateway.anonymous("/v1/export"));
    }
  }

  /** Puts TLS before a port, and notes what each request's Authorization was. */
  private String serve(String name, int port) throws IOException {
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(
            new HandshakeCertificates.Builder().heldCertificate(certificate).build().sslContext()));
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            heard
                .computeIfAbsent(name, unused -> ConcurrentHashMap.newKeySet())
                .add(
                    requireNonNullElse(
                        exchange.getRequestHeaders().getFirst("Authorization"), "nothing"));
            byte[] reply =
                HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .build()
                    .sendAsync(
                        HttpRequest.newBuilder(
                                URI.create("http://127.0.0.1:" + port + exchange.getRequestURI()))
                            .method(
                                exchange.getRequestMethod(),
                                HttpRequest.BodyPublishers.ofByteArray(
                                    exchange.getRequestBody().readAllBytes()))
                            .build(),
                        HttpResponse.BodyHandlers.ofByteArray())
                    .join()
                    .body();
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
          }
        });
    server.start();
    servers.add(server);
    return "https://127.0.0.1:" + server.getAddress().getPort();
  }
}
