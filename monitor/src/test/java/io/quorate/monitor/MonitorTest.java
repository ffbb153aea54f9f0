package io.quorate.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.quorate.machine.Executed;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Trie;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.store.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real monitor and store, among peers that say what each test wants. The reports themselves are
 * tried on real clusters.
 */
class MonitorTest {
  private static final List<SigningKey> KEYS =
      IntStream.range(0, 4)
          .mapToObj(i -> new SigningKey(Hash.of(Bytes.utf8("node" + i)).bytes()))
          .toList();
  private static final ValidatorSet SET =
      new ValidatorSet(
          KEYS.stream().map(key -> new ValidatorSet.Member(key.publicKey(), 10)).toList());

  private final BlockSchedule schedule = new BlockSchedule(Duration.ofDays(1));
  private final AtomicInteger surveys = new AtomicInteger();
  private final AtomicBoolean reporting = new AtomicBoolean();
  private volatile boolean catchingUp;
  private volatile java.util.function.IntFunction<Claim> peerSays;

  private HttpServer server;
  private Store store;
  private Claim own;
  private MonitorSettings settings;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    store = Store.open(folder.resolve("store"));
    Trie state =
        new Genesis("chain", new Roster(SET, Map.of()), true, List.of(), 1, List.of()).state();
    store.commit(7, state, Claims.note(Hash.of(Bytes.EMPTY), Executed.unchanged(state)));
    own = new Claims(store, KEYS.get(0)).at(7).orElseThrow();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    List<NodeAddress> nodes =
        IntStream.range(0, 4)
            .mapToObj(
                n ->
                    NodeAddress.parse(
                        "http://127.0.0.1:" + server.getAddress().getPort() + "/" + n))
            .toList();
    settings =
        new MonitorSettings(
            folder,
            Trust.startingAt("chain", 1, SET.hash()),
            nodes.get(0),
            nodes,
            null,
            Duration.ofMillis(900),
            RpcCredentials.NONE);
  }

  @AfterEach
  void stop() {
    server.stop(0);
    store.close();
  }

  @Test
  void aBlockIsOnlySlowWhileAQuorumAgreesOrIsStillRunningIt() {
    peerSays =
        n ->
            n == 3
                ? null
                : Claim.sign(
                    new BlockRef("chain", 8 - n, own.block().hash()), own.outputs(), KEYS.get(n));
    assertQuietUntil(() -> peerSays = n -> null);
  }

  @Test
  void aNodeThatIsCatchingUpRaisesNothing() {
    peerSays = n -> null;
    catchingUp = true;
    assertQuietUntil(() -> catchingUp = false);
  }

  @Test
  void oneValidatorCannotAnswerForOthers() {
    peerSays = n -> Claim.sign(own.block(), own.outputs(), KEYS.get(n));
    assertQuietUntil(() -> peerSays = n -> Claim.sign(own.block(), own.outputs(), KEYS.get(1)));
  }

  @Test
  void aBlockThatThisNodeIsRunningIsNotLate() {
    assertThat(schedule.overdue()).isPositive();
    schedule.blockBegan();
    assertThat(schedule.overdue()).isZero();
    schedule.committed(false);
    assertThat(schedule.overdue()).isNegative();
    schedule.admitted();
    assertThat(schedule.overdue().isNegative()).isFalse();
  }

  /** Lets the monitor look several times, each past its timeout, and then gives it cause. */
  private void assertQuietUntil(Runnable trouble) {
    var patiently = org.awaitility.Awaitility.await().atMost(Duration.ofMinutes(1));
    Monitor monitor = new Monitor(settings, new Claims(store, KEYS.get(0)), schedule);
    try (monitor) {
      patiently.until(() -> surveys.get() >= 3 || reporting.get());
      assertThat(reporting).isFalse();
      trouble.run();
      patiently.untilTrue(reporting);
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      int node = Integer.parseInt(exchange.getRequestURI().getPath().substring(1));
      JsonNode request = Json.parse(exchange.getRequestBody().readAllBytes());
      ObjectNode reply = Json.object();
      if (request.path("method").asText().equals("status")) {
        surveys.incrementAndGet();
        reply
            .putObject("result")
            .putObject("sync_info")
            .put("catching_up", catchingUp)
            .put("latest_block_height", 7);
      } else if (request.path("method").asText().equals("abci_query")) {
        Optional.ofNullable(peerSays.apply(node))
            .ifPresent(
                claim ->
                    reply
                        .putObject("result")
                        .putObject("response")
                        .put("value", Bytes.of(claim.signed()).base64()));
      } else if (request.at("/params/height").asInt() == 7) {
        // Only a report needs the block's own header.
        reporting.set(true);
      }
      byte[] body = reply.toString().getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
