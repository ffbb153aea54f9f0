package io.quorate.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.abci.AbciServer;
import io.quorate.machine.Drill;
import io.quorate.machine.Lanes;
import io.quorate.machine.PartitionLearner;
import io.quorate.monitor.BlockSchedule;
import io.quorate.monitor.Claims;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Release;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.store.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Plays the engine against the real server, machine and store. */
@Timeout(60)
class NodeOverSocketIT {
  private static final Abci.Empty EMPTY = Abci.Empty.getDefaultInstance();
  private static final Abci.Request INFO = Abci.Request.newBuilder().setInfo(EMPTY).build();
  private static final Abci.Request COMMIT = Abci.Request.newBuilder().setCommit(EMPTY).build();
  private static final Abci.Request INIT =
      Abci.Request.newBuilder()
          .setInitChain(
              Abci.InitChain.newBuilder()
                  .setChainId("chain")
                  .setInitialHeight(10)
                  .setAppState(ByteString.copyFromUtf8("{\"version\":1,\"open\":true}"))
                  .addValidators(
                      Abci.ValidatorUpdate.newBuilder()
                          .setPower(10)
                          .setKey(
                              Abci.PublicKey.newBuilder()
                                  .setEd25519(Hash.of(Bytes.EMPTY).toByteString()))))
          .build();

  private Store store;
  private AbciServer server;
  private UnixDomainSocketAddress socket;
  private SocketChannel engine;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    store = Store.open(folder);
    socket = UnixDomainSocketAddress.of(folder.resolve("abci.sock"));
    Claims claims = new Claims(store, SigningKey.generate(new SecureRandom()));
    server =
        new AbciServer(
            List.of(socket),
            new NodeApplication(
                Release.THIS,
                claims,
                new BlockSchedule(Duration.ofSeconds(10), Environment.SYSTEM.scheduler()),
                Drill.NONE,
                new Lanes(new PartitionLearner(2, 1, Runnable::run), true),
                folder.resolve("none"),
                Trust.startingAt("chain", 10, Hash.of(Bytes.EMPTY)),
                new Retention(
                    Retention.ALL,
                    new GenesisFile.EvidenceAge(0, Duration.ZERO),
                    Clock.systemUTC()),
                new ReadIndexService(claims, Release.THIS, "chain", 12, Environment.SYSTEM),
                Environment.SYSTEM));
    connect();
    call(INIT);
  }

  @AfterEach
  void stop() throws IOException {
    engine.close();
    server.close();
    store.close();
  }

  @Test
  void aMessageMayArriveAByteAtATime() throws IOException {
    String text = "x".repeat(300);
    for (byte next : framed(List.of(echo(text)))) {
      Channels.newOutputStream(engine).write(next);
    }
    assertThat(reply().getEcho().getMessage()).isEqualTo(text);
  }

  @Test
  void aHundredMessagesInOneWriteAreAnsweredInOrder() throws IOException {
    Channels.newOutputStream(engine)
        .write(framed(IntStream.range(0, 100).mapToObj(i -> echo("n" + i)).toList()));
    for (int i = 0; i < 100; i++) {
      assertThat(reply().getEcho().getMessage()).isEqualTo("n" + i);
    }
  }

  @Test
  void noiseEndsOnlyItsOwnConnection() throws IOException {
    Channels.newOutputStream(engine).write(Bytes.fromHex("ffffffff07").toArray());
    assertThat(Channels.newInputStream(engine).read()).isEqualTo(-1);
    connect();
    assertThat(call(INFO).getInfo().getAppVersion()).isEqualTo(1);
  }

  @Test
  void theChainMayBeStartedAgainUntilABlockIsCommitted() throws IOException {
    assertThat(call(INFO).getInfo().getLastBlockHeight()).isZero();
    assertThat(call(INIT)).isEqualTo(call(INIT));
    Abci.FinalizeBlockReply block = call(block(10, "a=1")).getFinalizeBlock();
    call(COMMIT);
    assertThat(call(INFO).getInfo())
        .extracting(Abci.InfoReply::getLastBlockHeight, Abci.InfoReply::getLastBlockAppHash)
        .containsExactly(10L, block.getAppHash());
  }

  @Test
  void aBlockThatADeadEngineLeftIsForgotten() throws IOException {
    call(block(10, "lost=1"));
    connect();
    call(block(10, "kept=1"));
    call(COMMIT);
    assertThat(query("lost", 0).getCode()).isEqualTo(QueryProtocol.ABSENT);
    assertThat(query("kept", 0).getInfo()).isEqualTo("1");
  }

  @Test
  void aReadIndexIsNeverBelowWhatTheKeyHasVotedOn() throws IOException {
    // The key has voted at height 12, and so vouched for block 11, which this store has lost.
    call(block(10, "a=1"));
    call(COMMIT);
    assertThat(readIndex()).isEqualTo(11);
    call(block(11));
    call(COMMIT);
    assertThat(readIndex()).as("the last block that changed the state").isEqualTo(10);
    call(block(12, "a=2"));
    call(COMMIT);
    assertThat(readIndex()).isEqualTo(12);
  }

  private long readIndex() throws IOException {
    var query = QueryWire.ReadIndexQuery.newBuilder().setNonce(Hash.of(Bytes.EMPTY).toByteString());
    return QueryWire.ReadIndexReply.parseFrom(
            call(Abci.Request.newBuilder()
                    .setQuery(
                        Abci.Query.newBuilder()
                            .setPath(ByteString.copyFromUtf8(QueryProtocol.READ_INDEX_PATH))
                            .setData(query.build().toByteString()))
                    .build())
                .getQuery()
                .getValue())
        .getIndexes(0)
        .getIndex()
        .getHeight();
  }

  @Test
  void aBadQueryGetsACode() throws IOException {
    assertThat(query("a//b", 0).getCode()).isEqualTo(QueryProtocol.MALFORMED);
    assertThat(query("a", 11).getCode()).isEqualTo(QueryProtocol.NOT_YET);
    assertThat(query("a", 3).getCode()).isEqualTo(QueryProtocol.NOT_KEPT);
    assertThat(query("a", -1).getCode()).isEqualTo(QueryProtocol.NOT_KEPT);
  }

  @Test
  void aProposalKeepsWithinTheBlocksFuelAndBytes() throws IOException {
    int fitting = (int) (Limits.BLOCK_FUEL / Limits.PLAIN_TEXT_FUEL);
    List<ByteString> tooMany = Collections.nCopies(fitting + 1, ByteString.copyFromUtf8("a=1"));
    assertThat(prepare(tooMany, 1_000_000)).hasSize(fitting);
    assertThat(prepare(tooMany, 20)).hasSize(2);
    assertThat(process(tooMany.subList(0, fitting))).isEqualTo(1);
    assertThat(process(tooMany)).isEqualTo(2);
  }

  @Test
  void aBlockOutOfTurnStopsTheNode() throws IOException {
    assertThat(call(block(12))).isNull();
    assertThatThrownBy(server.ended()::join).hasMessageContaining("sent block 12");
  }

  private List<ByteString> prepare(List<ByteString> transactions, long bytes) throws IOException {
    return call(Abci.Request.newBuilder()
            .setPrepareProposal(
                Abci.PrepareProposal.newBuilder().setMaxTxBytes(bytes).addAllTxs(transactions))
            .build())
        .getPrepareProposal()
        .getTxsList();
  }

  private int process(List<ByteString> transactions) throws IOException {
    return call(Abci.Request.newBuilder()
            .setProcessProposal(Abci.ProcessProposal.newBuilder().addAllTxs(transactions))
            .build())
        .getProcessProposal()
        .getStatus();
  }

  private Abci.QueryReply query(String key, long height) throws IOException {
    return call(Abci.Request.newBuilder()
            .setQuery(
                Abci.Query.newBuilder().setPath(ByteString.copyFromUtf8(key)).setHeight(height))
            .build())
        .getQuery();
  }

  private static Abci.Request block(long height, String... transactions) {
    return Abci.Request.newBuilder()
        .setFinalizeBlock(
            Abci.FinalizeBlock.newBuilder()
                .setHeight(height)
                .setHash(Hash.of(Bytes.utf8("block " + height)).toByteString())
                .addAllTxs(Stream.of(transactions).map(ByteString::copyFromUtf8).toList()))
        .build();
  }

  private static Abci.Request echo(String text) {
    return Abci.Request.newBuilder().setEcho(Abci.Echo.newBuilder().setMessage(text)).build();
  }

  private void connect() throws IOException {
    if (engine != null) {
      engine.close();
    }
    engine = SocketChannel.open(socket);
  }

  private Abci.Response call(Abci.Request request) throws IOException {
    Channels.newOutputStream(engine).write(framed(List.of(request)));
    return reply();
  }

  private Abci.Response reply() throws IOException {
    return Abci.Response.parseDelimitedFrom(Channels.newInputStream(engine));
  }

  private static byte[] framed(List<Abci.Request> requests) throws IOException {
    var out = new ByteArrayOutputStream();
    for (Abci.Request request : requests) {
      request.writeDelimitedTo(out);
    }
    return out.toByteArray();
  }
}
