package io.quorate.judge;

import static io.quorate.judge.Stage.gist;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.dispute.Suspicion;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.Succession;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real server and docket, through the real client. */
class JudgeServerIT {
  private static final int OBSERVER = 8;
  private static final int STRANGER = 9;

  private final Stage stage = Stage.at(5);
  private final List<Path> chains = new ArrayList<>();
  private final List<JsonNode> alerts = new CopyOnWriteArrayList<>();
  private final AtomicInteger hookStatus = new AtomicInteger(204);
  private final AtomicInteger hookCalls = new AtomicInteger();

  @TempDir Path folder;
  private HttpServer hook;
  private JudgeServer server;
  private JudgeClient judge;

  @BeforeEach
  void start() throws IOException {
    hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    hook.createContext(
        "/",
        exchange -> {
          try (exchange) {
            int status = hookStatus.get();
            if (status == 204) {
              alerts.add(Json.parse(exchange.getRequestBody().readAllBytes()));
            }
            hookCalls.incrementAndGet();
            exchange.sendResponseHeaders(status, -1);
          }
        });
    hook.start();
    addChain(GenesisFile.write(Json.object(), Stage.GENESIS, Stage.TIME));
    open();
  }

  @AfterEach
  void stop() {
    close();
    hook.stop(0);
  }

  @Test
  void evidenceThatProvesItselfIsTakenFromAnyoneAndRepeatsFold() {
    var evidence =
        stage
            .evidence()
            .addNext(stage.next(stage.wrong(), 2, 3, 4))
            .addAlarms(stage.alarm(STRANGER, true));
    JsonNode first = submit(evidence);
    assertThat(gist(first)).isEqualTo("faulty-quorum node2 node3 node4");
    assertThat(first.path("reportedBy")).isEmpty();
    assertThat(submit(evidence)).isEqualTo(first);
    assertThat(judge.cases(Map.of())).containsExactly(first);
    assertThat(judge.verdict(first).verify(Stage.TRUST).firstFalseHeader()).isEqualTo(6);
  }

  @Test
  void aSuspicionIsCountedApartAndOpensNoCase() {
    SigningKey client = SigningKey.generate(new SecureRandom());
    IntFunction<Suspicion> about =
        write ->
            new Suspicion(
                client.publicKey(),
                Stage.TRUST.chainId(),
                "node.example:26657",
                new TxId(write, Hash.of(Bytes.EMPTY)),
                0);
    Stream.of(1, 2, 2).forEach(write -> judge.suspect(about.apply(write).sign(client)));
    assertRefused(400, () -> judge.suspect(about.apply(3).sign(client).slice(0, 60)));
    assertRefused(
        404,
        () ->
            judge.suspect(
                new Suspicion(client.publicKey(), "other", "a:1", about.apply(1).envelope(), 0)
                    .sign(client)));
    close();
    open();
    assertThat(judge.suspicions())
        .singleElement()
        .satisfies(
            one -> {
              assertThat(one.path("reports").asInt()).isEqualTo(2);
              assertThat(one.path("reporter").asText()).isEqualTo(client.publicKey().toString());
            });
    assertThat(judge.cases(Map.of())).isEmpty();
  }

  @Test
  void aMereWordNeedsAValidatorOrAListedObserver() {
    assertRefused(
        403,
        () ->
            submit(
                stage
                    .evidence()
                    .addAlarms(stage.alarm(STRANGER, false, 3, 4))
                    .addAllClaims(stage.claims(stage.wrong(), STRANGER))));
    assertRefused(
        422, () -> submit(stage.evidence().addAllClaims(stage.claims(stage.right(), 1, 2))));
    assertThat(judge.cases(Map.of())).isEmpty();
    assertThat(gist(submit(stage.evidence().addAlarms(stage.alarm(OBSERVER, false, 3, 4)))))
        .isEqualTo("unreachable");
  }

  @Test
  void partsFromSeveralReportsDecideACaseAndNoneTakesItBack() {
    assertThat(
            gist(
                submit(
                    stage
                        .bare()
                        .addNext(stage.next(stage.wrong(), 2, 3, 4))
                        .addAlarms(stage.alarm(1, true)))))
        .isEqualTo("undecided");
    JsonNode decided = submit(stage.evidence());
    assertThat(gist(decided)).isEqualTo("faulty-quorum node2 node3 node4");
    assertThat(
            submit(
                stage
                    .bare()
                    .setReadProof(Stage.at(5).honest.readProof().toBuilder().clearAttachments())))
        .isEqualTo(decided);
    JsonNode excused =
        submit(
            stage
                .evidence()
                .addNext(stage.next(stage.right(), 1, 2, 3, 4))
                .addAllClaims(stage.claims(stage.right(), 2, 3, 4)));
    assertThat(gist(excused) + " " + excused.path("status").asText())
        .isEqualTo("faulty-quorum node2 node3 node4 open");
  }

  @Test
  void everyCommitAddsItsSignersAndTwoHeadersAreAFork() {
    submit(stage.evidence().addNext(stage.next(stage.wrong(), 2, 3, 4)));
    assertThat(gist(submit(stage.bare().addNext(stage.next(stage.wrong(), 1, 2, 3)))))
        .isEqualTo("faulty-quorum node1 node2 node3 node4");
    submit(stage.bare().addNext(stage.next(stage.right(), 1, 2, 3)));
    assertThat(judge.cases(Map.of("kind", "fork")))
        .singleElement()
        .satisfies(fork -> assertThat(fork.path("convicted")).hasSize(2));
    assertThat(judge.cases(Map.of("below", "6"))).hasSize(1);
  }

  @Test
  void paddingCannotSpoilAVerdict() throws IOException {
    JsonNode found = submit(stage.evidence().addNext(stage.next(stage.wrong(), 2, 3, 4)));
    ByteString unknownField =
        new ByteWriter()
            .varint((99 << 3) | 2)
            .sized(Bytes.of(new byte[7_990_000]))
            .toBytes()
            .toByteString();
    var claim =
        DisputeWire.Signed.parseFrom(
            stage.claims(stage.wrong(), 2).get(0).toByteString().concat(unknownField));
    var header = stage.next(stage.wrong(), 1, 2, 3).toBuilder();
    header.setSignedHeader(
        EngineWire.SignedHeader.parseFrom(
            header.getSignedHeader().toByteString().concat(unknownField)));
    assertThat(List.of(submit(stage.bare().addClaims(claim)), submit(stage.bare().addNext(header))))
        .containsOnly(found);
  }

  @Test
  void aMadeUpStateCannotPutAnHonestNameOnAGuiltyKey() {
    Map<PublicKey, String> swapped = new HashMap<>(Stage.ROSTER.names());
    swapped.putAll(Map.of(Stage.key(1).publicKey(), "node4", Stage.key(4).publicKey(), "node1"));
    Stage madeUp =
        new Stage(
            new Genesis(
                    Stage.CHAIN,
                    new Roster(Stage.ROSTER.set(), swapped),
                    true,
                    List.of(),
                    1,
                    List.of())
                .state(),
            5,
            List.of());
    assertRefused(
        400, () -> submit(madeUp.evidence().addNext(madeUp.next(stage.wrong(), 2, 3, 4))));
  }

  @Test
  void aSplitClosesWhenEveryConvictedNodeAgreesAndTheWebhookHearsOfIt() {
    hookStatus.set(500);
    submit(
        stage
            .evidence()
            .addAllClaims(stage.claims(stage.wrong(), 3, 4))
            .addAlarms(stage.alarm(1, false)));
    var wentOn = stage.bare().addNext(stage.next(stage.right(), 1, 2, 3));
    assertThat(submit(wentOn.addAllClaims(stage.claims(stage.right(), 3))).path("status").asText())
        .isEqualTo("open");
    assertThat(submit(wentOn.addAllClaims(stage.claims(stage.right(), 4))).path("status").asText())
        .isEqualTo("closed");

    patiently().until(() -> hookCalls.get() > 0);
    close();
    hookStatus.set(204);
    open();
    patiently()
        .untilAsserted(
            () ->
                assertThat(alerts)
                    .extracting(
                        alert -> alert.path("event").asText() + " " + gist(alert.path("case")))
                    .containsSubsequence("opened split node3 node4", "closed split node3 node4"));
  }

  @Test
  void aChainsCasesCloseWhenItsSuccessorIsKnown() {
    submit(stage.evidence().addNext(stage.next(stage.wrong(), 2, 3, 4)));
    close();
    addChain(
        GenesisFile.write(
            Json.object(),
            new Succession(Stage.CHAIN, 5, stage.right().appHash(), stage.ref.hash()),
            "next",
            Stage.ROSTER,
            Stage.TIME));
    open();
    assertThat(judge.cases(Map.of("status", "closed"))).hasSize(1);
    assertThat(judge.cases(Map.of("chain", "next"))).isEmpty();
  }

  @Test
  void theLargestReadProofThatABlockCanPayForIsTaken() {
    int values = (int) (Limits.BLOCK_FUEL / (Limits.VALUE_BYTES + 4_000));
    List<Leaf> leaves = new ArrayList<>();
    List<Bytes> reads = new ArrayList<>();
    for (int i = 0; i < values; i++) {
      KeyPath key = KeyPath.parse("k" + i);
      Bytes value =
          Bytes.utf8(String.format(Locale.ROOT, "x%03d", i).repeat(Limits.VALUE_BYTES / 4));
      leaves.add(
          new Leaf(
              key.key(),
              new Entry(1, HeldValue.of(value), Tally.NONE).encode(),
              Attachment.of(value)));
      reads.add(Stage.envelope(Limits.BLOCK_FUEL / values, "sum(" + key + "," + key + ")"));
    }
    Stage heavy = new Stage(Stage.GENESIS.state().with(leaves, List.of()), 5, reads);
    assertThat(heavy.honest.readProof().getSerializedSize())
        .isGreaterThan((int) (0.98 * Limits.BLOCK_FUEL));

    JsonNode found = submit(heavy.evidence().addAllClaims(heavy.claims(stage.wrong(), 4)));
    assertThat(Stage.gist(judge.verdict(found).verify(Stage.TRUST).summary()))
        .isEqualTo("faulty-minority node4");
  }

  @Test
  void aReportPastTheLimitIsRefusedUnread() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket
          .getOutputStream()
          .write(
              ("POST /v1/reports HTTP/1.1\r\nHost: judge\r\nContent-Length: "
                      + (Limits.EVIDENCE_BYTES + 1)
                      + "\r\n\r\nx")
                  .getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
          .isEqualTo("HTTP/1.1 413");
    }
  }

  @Test
  void aFloodOfReportsIsRefusedAndReadsGoOn() {
    // The minute may turn once on the way.
    assertThatExceptionOfType(UnreachableException.class)
        .isThrownBy(
            () ->
                IntStream.rangeClosed(0, 3 * JudgeServer.REPORTS_PER_MINUTE)
                    .forEach(
                        turn -> {
                          try {
                            judge.submit(Bytes.EMPTY);
                          } catch (JudgeClient.Refusal malformed) {
                            assertThat(malformed).hasMessageContaining("not a Quorate report");
                          }
                        }))
        .withMessageContaining("120");
    assertThat(judge.cases(Map.of())).isEmpty();
  }

  @Test
  void aLongDocketComesInPages() {
    for (int height = 2; height < 3 + JudgeClient.PAGE_CASES; height++) {
      Stage idle = new Stage(stage.before, height, List.of());
      submit(idle.bare().addAlarms(idle.alarm(1, false, 3, 4)));
    }
    assertThat(judge.cases(Map.of()))
        .extracting(found -> found.path("id").asInt())
        .isEqualTo(IntStream.rangeClosed(1, JudgeClient.PAGE_CASES + 1).boxed().toList());
  }

  @Test
  void badRequestsNameTheirCause() {
    assertRefused(404, () -> judge.show("7"));
    assertRefused(400, () -> judge.page(Map.of("kind", "' OR 1=1")));
    assertRefused(404, () -> submit(DisputeWire.Evidence.newBuilder()));
    assertRefused(
        400,
        () ->
            submit(stage.bare().setBlock(Stage.signed(stage.header, Stage.ROSTER.set(), 0, 1, 2))));
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> new Docket(folder.resolve("a ?#% docket")))
        .withMessageContaining("another Judge");
  }

  private void addChain(JsonNode genesis) {
    chains.add(folder.resolve(chains.size() + ".json"));
    Disk.write(chains.get(chains.size() - 1), genesis);
  }

  private void open() {
    server =
        new JudgeServer(
            new JudgeSettings(
                folder.resolve("a ?#% docket"),
                "127.0.0.1",
                0,
                chains,
                Set.of(Stage.key(OBSERVER).publicKey()),
                NodeAddress.loopback(hook.getAddress().getPort())));
    judge =
        new JudgeClient(
            NodeAddress.loopback(server.port()),
            Duration.ofMinutes(2),
            RpcCredentials.NONE,
            Environment.SYSTEM);
  }

  private void close() {
    judge.close();
    server.close();
  }

  @CanIgnoreReturnValue
  private JsonNode submit(DisputeWire.Evidence.Builder evidence) {
    return judge.submit(EvidenceCodec.encode(evidence.build()));
  }

  private static org.awaitility.core.ConditionFactory patiently() {
    return org.awaitility.Awaitility.await().atMost(Duration.ofMinutes(2));
  }

  private static void assertRefused(int status, Runnable request) {
    assertThatExceptionOfType(JudgeClient.Refusal.class)
        .isThrownBy(request::run)
        .extracting(JudgeClient.Refusal::status)
        .isEqualTo(status);
  }
}
