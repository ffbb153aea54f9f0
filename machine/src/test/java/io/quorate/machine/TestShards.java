package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Rules;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.Participation;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.ShardWire;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Three shards in memory, each with one validator, and a relay that a test moves step by step. */
final class TestShards {
  static final List<Integer> ALL = List.of(1, 2, 3);

  private final List<TestChain> chains;
  private long nonce;

  TestShards() {
    this(true, shard -> Rules.NEWEST);
  }

  TestShards(boolean open, IntFunction<Rules> rules) {
    List<Shard> table =
        ALL.stream()
            .map(
                n -> new Shard("tree" + Shard.suffix(n), 1, set(validator(n)).hash(), List.of(), 0))
            .toList();
    chains =
        ALL.stream()
            .map(
                n ->
                    new TestChain(
                        new Genesis(
                                "tree",
                                new Roster(set(validator(n)), Map.of()),
                                open,
                                List.of(ADMIN.publicKey()),
                                1,
                                open
                                    ? List.of()
                                    : List.of(new Statement.Grant(ADMIN.publicKey(), KeyPath.ROOT)))
                            .asShard(n, table)
                            .under(rules.apply(n))))
            .toList();
  }

  static SigningKey validator(int shard) {
    return TestChain.key("validator of " + shard);
  }

  static ValidatorSet set(SigningKey only) {
    return new ValidatorSet(List.of(new ValidatorSet.Member(only.publicKey(), 10)));
  }

  TestChain on(int shard) {
    return chains.get(shard - 1);
  }

  /** Signs the header after a shard's newest block. */
  EngineWire.LightBlock header(int shard, SigningKey signer, SigningKey next) {
    var header =
        EngineWire.Header.newBuilder()
            .setChainId(on(shard).id)
            .setHeight(on(shard).height + 1)
            .setTime(
                EngineWire.Timestamp.newBuilder().setSeconds(on(shard).time.getEpochSecond() + 1))
            .setAppHash(on(shard).state.hash().toByteString())
            .setValidatorsHash(set(signer).hash().toByteString())
            .setNextValidatorsHash(set(next).hash().toByteString())
            .build();
    var commit =
        EngineWire.Commit.newBuilder()
            .setHeight(header.getHeight())
            .setBlockId(
                EngineWire.BlockId.newBuilder()
                    .setHash(EngineHashes.header(header).toByteString()));
    commit.addPrecommits(
        EngineWire.Precommit.newBuilder()
            .setFlag(VerifiedHeader.FOR_THE_BLOCK)
            .setValidatorAddress(signer.publicKey().address().toByteString())
            .setSignature(
                signer
                    .sign(
                        EngineHashes.precommit(
                            on(shard).id,
                            commit.build(),
                            EngineWire.Timestamp.getDefaultInstance()))
                    .toByteString()));
    return EngineWire.LightBlock.newBuilder()
        .setSignedHeader(EngineWire.SignedHeader.newBuilder().setHeader(header).setCommit(commit))
        .addValidators(set(signer).members().get(0).encode())
        .build();
  }

  ShardWire.Evidence evidence(int shard, Ranges... pages) {
    return ShardWire.Evidence.newBuilder()
        .setShard(shard)
        .setHeader(header(shard, validator(shard), validator(shard)))
        .setPeers(Recorder.prove(on(shard).state, SystemKeys.ALL_PEERS, false, 300))
        .addAllPages(
            Stream.of(pages)
                .map(ranges -> Recorder.prove(on(shard).state, ranges, true, 300))
                .toList())
        .build();
  }

  ShardWire.Evidence evidence(int shard, Bytes key) {
    return evidence(shard, Ranges.of(Range.only(key)));
  }

  /** Returns "taken", or the name of the refusal. The mempool's check must say the same. */
  @CanIgnoreReturnValue
  String take(int shard, ShardWire.Step.Builder step) {
    Bytes bytes = ShardStep.encode(step.build());
    int checked =
        Admission.check(on(shard).state, bytes, on(shard).time.plusSeconds(1), Decoder.FORGETFUL)
            .code();
    int code = on(shard).block(bytes).get(0).code();
    assertThat(checked).isEqualTo(code);
    return Code.of(code).map(Code::name).orElse("taken");
  }

  /** Signs a command for a coordinator, holding whatever it names of other shards. */
  Envelope sign(int coordinator, Command command, KeyAccess... more) {
    return sign(ADMIN, coordinator, command, more);
  }

  Envelope sign(SigningKey signer, int coordinator, Command command, KeyAccess... more) {
    AccessList accesses = new AccessList(command);
    Stream.of(more).forEach(accesses::add);
    List<Hold> holds =
        accesses.all().stream()
            .flatMap(
                access ->
                    (access.isEverywhere() ? ALL : List.of(owner(access.path())))
                        .stream()
                            .filter(shard -> shard != coordinator)
                            .map(shard -> new Hold(shard, access)))
            .toList();
    Instant now =
        chains.stream().map(chain -> chain.time).max(Comparator.naturalOrder()).orElseThrow();
    chains.forEach(chain -> chain.time = now);
    return Envelope.sign(
        on(coordinator).id,
        new ByteWriter().u32(1).u64(nonce++).toBytes(),
        now.getEpochSecond() + 50,
        List.of(command),
        holds,
        signer);
  }

  static ShardWire.Step.Builder prepare(Envelope envelope) {
    return ShardStep.Kind.PREPARE.step().setEnvelope(envelope.encode().toByteString());
  }

  ShardWire.Step.Builder decide(Envelope envelope) {
    return ShardStep.Kind.DECIDE
        .step()
        .setEnvelope(envelope.encode().toByteString())
        .addAllEvidence(
            envelope.participants().stream()
                .map(shard -> evidence(shard, SystemKeys.prepared(envelope.id())))
                .toList());
  }

  static ShardWire.Step.Builder about(
      ShardStep.Kind kind, Envelope envelope, ShardWire.Evidence evidence) {
    return kind.step().addIds(envelope.id().bytes().toByteString()).addEvidence(evidence);
  }

  ShardWire.Step.Builder finish(Envelope envelope) {
    return about(
        ShardStep.Kind.FINISH,
        envelope,
        evidence(Shard.numberOf(envelope.chainId()), SystemKeys.decision(envelope.id())));
  }

  ShardWire.Step.Builder forget(Envelope envelope, int participant) {
    return about(
        ShardStep.Kind.FORGET,
        envelope,
        evidence(participant, Participation.endsOf(List.of(envelope.id()))));
  }

  /** Takes an envelope through every step. */
  Outcome commit(Envelope envelope) {
    int coordinator = Shard.numberOf(envelope.chainId());
    if (envelope.holds().isEmpty()) {
      on(coordinator).block(envelope.encode());
    } else {
      envelope
          .participants()
          .forEach(shard -> assertThat(take(shard, prepare(envelope))).isEqualTo("taken"));
      assertThat(take(coordinator, decide(envelope))).isEqualTo("taken");
      for (int shard : envelope.participants()) {
        while (has(shard, SystemKeys.prepared(envelope.id()))) {
          assertThat(take(shard, finish(envelope))).isEqualTo("taken");
        }
        assertThat(take(coordinator, forget(envelope, shard))).isEqualTo("taken");
      }
    }
    return on(coordinator).outcomes(envelope).get(0);
  }

  ShardWire.Step.Builder receive(KeyPath directory, int source, int target) {
    ShardWire.Location arriving = location(target, directory);
    return ShardStep.Kind.RECEIVE
        .step()
        .setDirectory(directory.toString())
        .setWork(500_000)
        .addEvidence(
            evidence(source, Locations.standing(directory), Locations.rest(directory, arriving)));
  }

  ShardWire.Step.Builder learn(KeyPath directory, int owner) {
    return ShardStep.Kind.LEARN
        .step()
        .setDirectory(directory.toString())
        .setWork(500_000)
        .addEvidence(evidence(owner, SystemKeys.location(directory)));
  }

  void move(String name, int target) {
    KeyPath directory = KeyPath.parse(name);
    int source = owner(directory);
    if (source != target) {
      assertThat(on(source).tell(ADMIN, TestChain.command(new Statement.Move(directory, target))))
          .isEqualTo("0");
      carry(directory, source, target);
    }
  }

  void carry(KeyPath directory, int source, int target) {
    while (!Locations.isAt(target, location(target, directory))) {
      assertThat(take(target, receive(directory, source, target))).isEqualTo("taken");
    }
    while (location(source, directory).getMoving()) {
      assertThat(take(source, learn(directory, target))).isEqualTo("taken");
    }
    assertThat(take(1, learn(directory, target)))
        .isEqualTo(source == 1 || target == 1 ? "NOTHING_TO_DO" : "taken");
  }

  ShardWire.Location location(int shard, KeyPath directory) {
    return Locations.of(on(shard).state.find(SystemKeys.location(directory)));
  }

  /** Goes by the first shard's map. */
  int owner(KeyPath path) {
    return location(1, path.directory()).getShard();
  }

  boolean has(int shard, Bytes prefix) {
    return on(shard).state.scan(Range.under(prefix)).iterator().hasNext();
  }

  Map<String, String> values() {
    return chains.stream()
        .flatMap(chain -> chain.values().entrySet().stream())
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  void assertNothingLeft() {
    for (int shard : ALL) {
      assertThat(
              List.of(
                  SystemKeys.LOCKS, SystemKeys.PREPARED, SystemKeys.DECISIONS, SystemKeys.MOVES))
          .noneMatch(prefix -> has(shard, prefix));
    }
  }
}
