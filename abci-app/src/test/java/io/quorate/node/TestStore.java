package io.quorate.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.machine.Block;
import io.quorate.machine.ProvedRun;
import io.quorate.monitor.Claims;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Environment;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.store.Store;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A real store with an open chain, which runs blocks of one signer's commands. */
final class TestStore implements AutoCloseable {
  static final SigningKey KEY = new SigningKey(Hash.of(Bytes.EMPTY).bytes());
  static final ValidatorSet VALIDATORS =
      new ValidatorSet(List.of(new ValidatorSet.Member(KEY.publicKey(), 10)));
  static final Trust ROOT = Trust.startingAt("chain", 1, VALIDATORS.hash());

  final Store store;

  TestStore(Path folder) {
    store = Store.open(folder);
    store.commit(
        0,
        new Genesis("chain", new Roster(VALIDATORS, Map.of()), true, List.of(), 1, List.of())
            .state(),
        Bytes.EMPTY);
  }

  Store.Version newest() {
    return store.newest().orElseThrow();
  }

  @CanIgnoreReturnValue
  ProvedRun run(List<Command> commands) {
    long height = newest().height() + 1;
    List<Bytes> envelopes =
        IntStream.range(0, commands.size())
            .mapToObj(
                i ->
                    Envelope.sign(
                            "chain",
                            new ByteWriter().u32(i).u64(height).toBytes(),
                            100,
                            List.of(commands.get(i)),
                            KEY)
                        .encode())
            .toList();
    ProvedRun run = ProvedRun.run(newest().state(), new Block(height, Instant.EPOCH, envelopes));
    store.commit(
        height,
        run.executed().state(),
        Claims.note(Hash.of(Bytes.EMPTY), run.executed()),
        run.executed().changes(),
        false);
    return run;
  }

  static Command puts(List<String> keys, String value) {
    return Command.of(
            keys.stream()
                .map(
                    key ->
                        new Statement.Put(
                            KeyPath.parse(key), new Expression.Literal(Bytes.utf8(value))))
                .toArray(Statement[]::new))
        .withFuel(Limits.TRANSACTION_FUEL);
  }

  /** Returns a server with an offer of the newest state. */
  SnapshotServer offer() {
    IntStream.range(0, 22).forEach(i -> run(List.of()));
    var server =
        new SnapshotServer(
            store,
            new Handovers(store, ROOT),
            new Retention(
                Retention.ALL, new GenesisFile.EvidenceAge(0, Duration.ZERO), Clock.systemUTC()),
            Environment.SYSTEM);
    assertThat(server.list().getSnapshotsList()).as("nothing is made until a peer asks").isEmpty();
    server.prepare();
    return server;
  }

  Abci.OfferSnapshot offered(Abci.Snapshot snapshot) {
    return Abci.OfferSnapshot.newBuilder()
        .setSnapshot(snapshot)
        .setAppHash(newest().state().hash().toByteString())
        .build();
  }

  static ByteString chunk(SnapshotServer server, Abci.Snapshot snapshot, int index) {
    return server
        .load(
            Abci.LoadChunk.newBuilder()
                .setHeight(snapshot.getHeight())
                .setFormat(snapshot.getFormat())
                .setIndex(index)
                .build())
        .getContent();
  }

  static Abci.ApplyChunkReply apply(
      SnapshotReceiver receiver, int index, ByteString content, String sender) {
    return receiver.apply(
        Abci.ApplyChunk.newBuilder().setIndex(index).setContent(content).setSender(sender).build());
  }

  @Override
  public void close() {
    store.close();
  }
}
