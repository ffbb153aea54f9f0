package io.quorate.judge;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.quorate.machine.Block;
import io.quorate.machine.Decoder;
import io.quorate.machine.Drill;
import io.quorate.machine.Executed;
import io.quorate.machine.Machine;
import io.quorate.machine.ProvedRun;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.dispute.Alarm;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.EngineWire;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A chain of four validators in memory, whose keys sign whatever a test wants. */
final class Stage {
  static final String CHAIN = "staged";
  static final Roster ROSTER =
      new Roster(
          set(1, 2, 3, 4),
          IntStream.rangeClosed(1, 4)
              .boxed()
              .collect(toMap(n -> key(n).publicKey(), n -> "node" + n)));
  static final Genesis GENESIS = new Genesis(CHAIN, ROSTER, true, List.of(), 1, List.of());
  static final Trust TRUST = Trust.startingAt(CHAIN, 1, ROSTER.set().hash());
  static final Instant TIME = Instant.ofEpochSecond(1_800_000_000);

  final Trie before;
  final Block block;
  final EngineWire.Header header;
  final BlockRef ref;
  final ProvedRun honest;
  final Executed drilled;

  Stage(Trie before, long height, List<Bytes> transactions) {
    this.before = before;
    block = new Block(height, TIME, transactions);
    header =
        header(height)
            .setAppHash(before.hash().toByteString())
            .setDataHash(EngineHashes.transactions(transactions).toByteString())
            .build();
    ref = new BlockRef(CHAIN, height, EngineHashes.header(header));
    honest = ProvedRun.run(before, block);
    drilled = Machine.execute(before, block, new Drill(7, 0), Decoder.FORGETFUL, null);
  }

  /** Returns a block that reads a long value, and whose third command sets a drill off. */
  static Stage at(long height) {
    Trie before =
        Machine.execute(
                GENESIS.state(),
                new Block(
                    1, TIME, List.of(envelope(100_000, "long=" + "x".repeat(100), "a=1", "z=1"))))
            .state();
    return new Stage(
        before,
        height,
        List.of(Bytes.utf8("copy=get(long)"), envelope(100_000, "wrong=1", "wrong=7")));
  }

  static Bytes envelope(long fuel, String... commands) {
    return Envelope.sign(
            CHAIN,
            Bytes.of(new byte[Envelope.NONCE_SIZE]),
            TIME.getEpochSecond() + 30,
            Stream.of(commands)
                .map(text -> Command.of(Language.statement(text)).withFuel(fuel))
                .toList(),
            key(0))
        .encode();
  }

  static SigningKey key(int node) {
    return new SigningKey(Hash.of(Bytes.utf8("node" + node)).bytes());
  }

  static ValidatorSet set(int... nodes) {
    return new ValidatorSet(
        IntStream.of(nodes)
            .mapToObj(n -> new ValidatorSet.Member(key(n).publicKey(), 10))
            .toList());
  }

  Outputs right() {
    return honest.executed().outputs();
  }

  Outputs wrong() {
    return drilled.outputs();
  }

  /** Returns the block with its read proof, and nobody's word on it. */
  DisputeWire.Evidence.Builder evidence() {
    return bare()
        .setReadProof(honest.readProof())
        .addAllTransactions(block.transactions().stream().map(Bytes::toByteString).toList());
  }

  DisputeWire.Evidence.Builder bare() {
    return DisputeWire.Evidence.newBuilder().setBlock(signed(header, ROSTER.set(), 0, 1, 2, 3));
  }

  EngineWire.LightBlock next(Outputs outputs, int... signers) {
    return signed(
        header(block.height() + 1)
            .setLastBlockId(EngineWire.BlockId.newBuilder().setHash(ref.hash().toByteString()))
            .setAppHash(outputs.appHash().toByteString())
            .setLastResultsHash(outputs.results().toByteString())
            .setNextValidatorsHash(outputs.nextValidators().toByteString())
            .build(),
        ROSTER.set(),
        0,
        signers);
  }

  List<DisputeWire.Signed> claims(Outputs outputs, int... nodes) {
    return IntStream.of(nodes).mapToObj(n -> Claim.sign(ref, outputs, key(n)).signed()).toList();
  }

  DisputeWire.Signed alarm(int node, boolean disagreement, int... silent) {
    return Alarm.sign(
            ref,
            disagreement,
            IntStream.of(silent).mapToObj(n -> key(n).publicKey()).toList(),
            key(node))
        .signed();
  }

  static EngineWire.Header.Builder header(long height) {
    ByteString validators = ROSTER.set().hash().toByteString();
    return EngineWire.Header.newBuilder()
        .setChainId(CHAIN)
        .setHeight(height)
        .setTime(EngineWire.Timestamp.newBuilder().setSeconds(TIME.getEpochSecond()))
        .setValidatorsHash(validators)
        .setNextValidatorsHash(validators);
  }

  static EngineWire.LightBlock signed(
      EngineWire.Header header, ValidatorSet set, int round, int... signers) {
    var commit =
        EngineWire.Commit.newBuilder()
            .setHeight(header.getHeight())
            .setRound(round)
            .setBlockId(
                EngineWire.BlockId.newBuilder()
                    .setHash(EngineHashes.header(header).toByteString()));
    Bytes vote = EngineHashes.precommit(CHAIN, commit.build(), header.getTime());
    for (PublicKey member : set.keys()) {
      var precommit =
          EngineWire.Precommit.newBuilder()
              .setTime(header.getTime())
              .setValidatorAddress(member.address().toByteString());
      IntStream.of(signers)
          .mapToObj(Stage::key)
          .filter(key -> key.publicKey().equals(member))
          .forEach(
              key ->
                  precommit
                      .setFlag(VerifiedHeader.FOR_THE_BLOCK)
                      .setSignature(key.sign(vote).toByteString()));
      commit.addPrecommits(precommit);
    }
    return EngineWire.LightBlock.newBuilder()
        .setSignedHeader(EngineWire.SignedHeader.newBuilder().setHeader(header).setCommit(commit))
        .addAllValidators(set.members().stream().map(ValidatorSet.Member::encode).toList())
        .build();
  }

  /** Returns a verdict or a case in a few words, as "split node3 node4". */
  static String gist(JsonNode json) {
    return Stream.concat(Stream.of(json.path("kind")), json.path("convicted").valueStream())
        .map(JsonNode::asText)
        .collect(joining(" "));
  }
}
