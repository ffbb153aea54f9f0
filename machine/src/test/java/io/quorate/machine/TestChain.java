package io.quorate.machine;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.StateWire;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A chain in memory, a second a block. It checks of every block that its read proof alone gives the
 * same outputs.
 */
final class TestChain {
  static final SigningKey ADMIN = key("admin");
  static final long FUEL = 1_000_000;

  final String id;
  Trie state;
  long height;
  Instant time = Instant.ofEpochSecond(1_800_000_000);
  int readProofBytes;
  private long nonce;

  TestChain(boolean open, int threshold, SigningKey... admins) {
    this(genesis(open, threshold, admins));
  }

  static Genesis genesis(boolean open, int threshold, SigningKey... admins) {
    return new Genesis(
        "chain",
        new Roster(
            new ValidatorSet(List.of(new ValidatorSet.Member(key("validator").publicKey(), 10))),
            Map.of()),
        open,
        Stream.of(admins).map(SigningKey::publicKey).toList(),
        threshold,
        List.of());
  }

  TestChain(Genesis genesis) {
    id = genesis.chainId();
    state = genesis.state();
  }

  static TestChain open() {
    return new TestChain(true, 1, ADMIN);
  }

  static SigningKey key(String name) {
    return new SigningKey(Hash.of(Bytes.utf8(name)).bytes());
  }

  static Command command(String... statements) {
    return command(Stream.of(statements).map(Language::statement).toArray(Statement[]::new));
  }

  static Command command(Statement... statements) {
    return Command.of(statements).withFuel(FUEL);
  }

  Envelope envelope(SigningKey signer, Command... commands) {
    return envelope(id, 30, signer, commands);
  }

  Envelope envelope(String chainId, long lifetime, SigningKey signer, Command... commands) {
    return Envelope.sign(
        chainId,
        new ByteWriter().u32(0).u64(nonce++).toBytes(),
        time.getEpochSecond() + lifetime,
        List.of(commands),
        signer);
  }

  List<TxResult> block(Bytes... transactions) {
    time = time.plusSeconds(1);
    Block block = new Block(++height, time, List.of(transactions), Upgrade.rulesAt(height, state));
    ProvedRun run = ProvedRun.run(state, block);
    Executed executed = run.executed();
    QueryWire.Proof readProof = run.readProof();
    readProofBytes = readProof.getSerializedSize();
    Executed again = Machine.execute(ShownTrie.read(readProof), block);
    assertThat(again.outputs()).isEqualTo(executed.outputs());
    assertThat(again.results()).isEqualTo(executed.results());
    state = new Trie(executed.state().root());
    return executed.results();
  }

  List<Outcome> outcomes(Envelope envelope) {
    Leaf leaf = state.find(SystemKeys.record(envelope.id()));
    return TxRecord.read(leaf, state.attachment(leaf)).outcomes();
  }

  Outcome run(SigningKey signer, Command command) {
    Envelope envelope = envelope(signer, command);
    block(envelope.encode());
    return outcomes(envelope).get(0);
  }

  /** Returns what the last statement yielded, or the name of the command's failure. */
  String tell(SigningKey signer, Command command) {
    return told(run(signer, command));
  }

  String tell(String... statements) {
    return tell(ADMIN, command(statements));
  }

  static String told(Outcome outcome) {
    return outcome.failure() == null
        ? outcome.value().text()
        : Code.of(outcome.failure().code()).orElseThrow().name();
  }

  int rules() {
    return SystemRecords.chainOf(state).getRules();
  }

  StateWire.Head head() {
    return SystemRecords.head(state.find(SystemKeys.HEAD));
  }

  Entry entry(String path) {
    Leaf leaf = state.find(KeyPath.parse(path).key());
    return leaf == null ? Entry.NONE : Entry.decode(leaf.record());
  }

  Map<String, String> values() {
    Map<String, String> values = new TreeMap<>();
    for (Leaf leaf : state.scan(KeyPath.ROOT.descendants())) {
      HeldValue held = Entry.decode(leaf.record()).value();
      if (held != null) {
        values.put(
            KeyPath.fromKey(leaf.key()).toString(), held.read(() -> state.attachment(leaf)).text());
      }
    }
    return values;
  }
}
