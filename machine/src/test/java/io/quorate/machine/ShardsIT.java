package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static io.quorate.machine.TestChain.command;
import static io.quorate.machine.TestChain.told;
import static io.quorate.machine.TestShards.about;
import static io.quorate.machine.TestShards.prepare;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TxnLanguage;
import io.quorate.protocol.tx.TypedText;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ShardWire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ShardsIT {
  private static final List<String> KEYS =
      List.of("a", "b", "c", "d", "a/x", "a/y", "b/x", "c/x", "c/x/y", "d/x/y");
  private static final KeyPath B = KeyPath.parse("b");

  private final TestShards shards = new TestShards();
  private final Envelope transfer;

  ShardsIT() {
    assertThat(shards.on(1).tell("a/x=10", "b/x=20", "c/x=30")).isEmpty();
    shards.move("b", 2);
    shards.move("c", 3);
    transfer =
        shards.sign(1, command("a/x=sum(a/x,\"2\")", "b/x=sum(b/x,\"-1\")", "c/x=sum(c/x,\"-1\")"));
  }

  @Property(seed = "9", tries = 15)
  void shardsGiveWhatOneChainGives(@ForAll long seed) {
    Random random = new Random(seed);
    TestShards tree = new TestShards();
    TestChain one = TestChain.open();
    Supplier<String> key = () -> KEYS.get(random.nextInt(KEYS.size()));
    Supplier<String> any = () -> random.nextInt(4) == 0 ? "/" : key.get();
    Supplier<Statement> statement =
        () ->
            TxnLanguage.step(
                switch (random.nextInt(12)) {
                  case 0 -> "del -r " + any.get();
                  case 1 -> "del " + key.get();
                  case 2, 3 -> key.get() + "=hiersum(" + any.get() + ")";
                  case 4 -> key.get() + "=increment(" + key.get() + ")";
                  case 5 -> key.get() + "=" + (random.nextBoolean() ? "9" : "x").repeat(50);
                  default -> key.get() + "=" + random.nextInt(100);
                });
    for (int turn = 0; turn < 40; turn++) {
      if (random.nextInt(3) == 0) {
        tree.move(KEYS.get(random.nextInt(4)), 1 + random.nextInt(3));
      }
      Command command =
          new Command(
              random.nextInt(3) == 0
                  ? List.of(TxnLanguage.condition(key.get() + " present"))
                  : List.of(),
              Stream.generate(statement).limit(1 + random.nextInt(4)).toList(),
              List.of(statement.get()),
              TestChain.FUEL);
      assertThat(tree.commit(tree.sign(1 + random.nextInt(3), command)))
          .as("%s", command)
          .isEqualTo(one.run(ADMIN, command));
      assertThat(tree.values()).isEqualTo(one.values());
    }
    tree.assertNothingLeft();
  }

  @Test
  void aShardRefusesKeysThatAreNotItsOwnOrAreLocked() {
    assertThat(Stream.of("b/x=1", "get(c/x)", "hiersum(/)").map(shards.on(1)::tell))
        .containsOnly("ELSEWHERE");
    assertThat(shards.on(2).tell("new/x=1")).isEqualTo("ELSEWHERE");
    assertThat(shards.on(1).block(transfer.encode()).get(0).code())
        .isEqualTo(Code.NEEDS_STEPS.number());

    shards.take(2, prepare(transfer));
    assertThat(
            Stream.of("b/x=1", "get(b/x)", "b/x/y=1", "hiersum(b)", "b/y=1", "b=1")
                .map(shards.on(2)::tell))
        .containsExactly("LOCKED", "LOCKED", "LOCKED", "LOCKED", "", "");
    Envelope rival = shards.sign(1, command("a/y=1", "c/y=1", "b=2"));
    assertThat(told(shards.commit(rival))).isEqualTo("LOCKED");
    assertThat(shards.values()).doesNotContainKeys("a/y", "c/y");
    assertThat(shards.has(3, SystemKeys.LOCKS)).isFalse();
  }

  @Test
  void aFunctionNamesTheKeyThatItLacks() {
    assertThat(
            shards
                .on(1)
                .tell(
                    ADMIN,
                    command(
                            new Statement.Deploy(
                                "mark",
                                TestModule.running(
                                        "i32.const 0 i32.const 3 i32.const 3 i32.const 1 call $put")
                                    .data("c/z7")
                                    .bytes()))
                        .withFuel(5_000_000)))
        .hasSize(64);
    Command call = command("b/y=1", "mark()");
    assertThat(shards.commit(shards.sign(1, call)).failure())
        .isEqualTo(Failure.of(Code.ELSEWHERE, "c/z", 0));
    assertThat(shards.commit(shards.sign(1, call, KeyAccess.value(KeyPath.parse("c/z")))).failure())
        .isNull();
    assertThat(shards.values()).containsEntry("c/z", "7").containsEntry("b/y", "1");
  }

  @Test
  void forgedPreparesAreRefused() {
    shards.take(2, prepare(transfer));
    assertThat(shards.take(1, shards.decide(transfer)))
        .as("one has not prepared")
        .isEqualTo("BAD_EVIDENCE");
    shards.take(3, prepare(transfer));
    ShardWire.Step honest = shards.decide(transfer).build();
    ShardWire.Evidence vote = honest.getEvidence(0);
    SigningKey stranger = TestChain.key("stranger");
    QueryWire.Proof page = vote.getPages(0);
    assertThat(
            Stream.of(
                    vote.toBuilder().setHeader(shards.header(2, stranger, stranger)),
                    vote.toBuilder().setHeader(honest.getEvidence(1).getHeader()),
                    honest.getEvidence(1).toBuilder().setShard(2),
                    honest.getEvidence(1).toBuilder(),
                    vote.toBuilder()
                        .setPages(
                            0,
                            page.toBuilder()
                                .setAttachments(
                                    0,
                                    page.getAttachments(0).toBuilder()
                                        .setContent(ByteString.EMPTY))),
                    vote.toBuilder().clearPages())
                .map(forged -> shards.take(1, honest.toBuilder().setEvidence(0, forged))))
        .containsOnly("BAD_EVIDENCE");
    assertThat(shards.take(1, honest.toBuilder().removeEvidence(1))).isEqualTo("BAD_EVIDENCE");
    assertThat(
            shards.take(
                1,
                honest.toBuilder()
                    .setEnvelope(
                        shards.sign(1, transfer.commands().get(0)).encode().toByteString())))
        .as("another envelope's votes")
        .isEqualTo("BAD_EVIDENCE");
    assertThat(shards.take(1, honest.toBuilder())).isEqualTo("taken");
  }

  @Test
  void nothingButTheCoordinatorsDecisionReleasesALock() {
    shards.take(2, prepare(transfer));
    shards.take(3, prepare(transfer));
    assertThat(shards.take(2, shards.finish(transfer)))
        .as("absence is no abort")
        .isEqualTo("BAD_EVIDENCE");
    assertThat(
            shards.take(
                1,
                about(
                    ShardStep.Kind.ABORT,
                    transfer,
                    shards.evidence(2, SystemKeys.prepared(transfer.id())))))
        .as("before the deadline")
        .isEqualTo("NOTHING_TO_DO");
    shards.take(1, shards.decide(transfer));
    assertThat(
            shards.take(
                2,
                about(
                    ShardStep.Kind.FINISH,
                    transfer,
                    shards.evidence(3, SystemKeys.decision(transfer.id())))))
        .isEqualTo("BAD_EVIDENCE");
    assertThat(shards.take(1, shards.forget(transfer, 2)))
        .as("it has not finished")
        .isEqualTo("NOTHING_TO_DO");

    TestShards.ALL.forEach(
        shard -> shards.on(shard).time = shards.on(shard).time.plus(Duration.ofDays(30)));
    assertThat(
            shards.take(
                1,
                about(
                    ShardStep.Kind.ABORT,
                    transfer,
                    shards.evidence(2, SystemKeys.prepared(transfer.id())))))
        .as("after a commit")
        .isEqualTo("NOTHING_TO_DO");
    for (int shard : List.of(2, 3)) {
      assertThat(shards.has(1, SystemKeys.DECISIONS)).isTrue();
      assertThat(
              List.of(
                  shards.take(shard, shards.finish(transfer)),
                  shards.take(1, shards.forget(transfer, shard))))
          .containsOnly("taken");
    }
    assertThat(shards.values()).isEqualTo(Map.of("a/x", "12", "b/x", "19", "c/x", "29"));
    shards.assertNothingLeft();
  }

  @Test
  void noStepTakesEffectTwice() {
    shards.take(2, prepare(transfer));
    shards.take(3, prepare(transfer));
    var decide = shards.decide(transfer);
    shards.take(1, decide);
    var finish = shards.finish(transfer);
    for (int shard : List.of(2, 3)) {
      shards.take(shard, finish);
      shards.take(1, shards.forget(transfer, shard));
    }
    assertThat(shards.on(2).tell("b/x=0")).isEmpty();
    assertThat(
            List.of(
                shards.take(2, prepare(transfer)), shards.take(1, decide), shards.take(2, finish)))
        .containsExactly("NOTHING_TO_DO", "REPEATED", "NOTHING_TO_DO");

    shards.on(2).time = transfer.id().expiresAt();
    assertThat(shards.take(2, prepare(transfer))).isEqualTo("EXPIRED");
    assertThat(shards.has(2, SystemKeys.FINISHED)).isFalse();
    assertThat(shards.values()).isEqualTo(Map.of("a/x", "12", "b/x", "0", "c/x", "29"));
  }

  @Test
  void anAbortIsKeptForAParticipantWhoseClockIsBehind() {
    shards.take(2, prepare(transfer));
    shards.on(1).time = transfer.id().expiresAt();
    assertThat(
            shards.take(
                1,
                about(
                    ShardStep.Kind.ABORT,
                    transfer,
                    shards.evidence(2, SystemKeys.prepared(transfer.id())))))
        .isEqualTo("taken");
    assertThat(shards.take(1, shards.forget(transfer, 3)))
        .as("it may yet prepare")
        .isEqualTo("NOTHING_TO_DO");
    assertThat(shards.take(3, prepare(transfer))).isEqualTo("taken");
    assertThat(shards.take(1, shards.decide(transfer))).isEqualTo("EXPIRED");
    for (int shard : List.of(2, 3)) {
      shards.take(shard, shards.finish(transfer));
      shards.take(1, shards.forget(transfer, shard));
    }
    assertThat(shards.values()).isEqualTo(Map.of("a/x", "10", "b/x", "20", "c/x", "30"));
    shards.assertNothingLeft();
  }

  @Test
  void aForgottenAbortCannotBeMadeAgainAndNoLockOutlastsTheLimit() {
    shards.take(2, prepare(transfer));
    var abort =
        about(
            ShardStep.Kind.ABORT, transfer, shards.evidence(2, SystemKeys.prepared(transfer.id())));
    TestShards.ALL.forEach(shard -> shards.on(shard).time = transfer.id().expiresAt());
    assertThat(
            List.of(
                shards.take(1, abort),
                shards.take(2, shards.finish(transfer)),
                shards.take(1, shards.forget(transfer, 2)),
                shards.take(1, shards.forget(transfer, 3))))
        .containsOnly("taken");
    assertThat(shards.take(1, abort)).isEqualTo("NOTHING_TO_DO");

    Envelope lasting = shards.sign(1, command("b/x=1"));
    shards.on(2).time = shards.on(2).time.minusSeconds(60);
    assertThat(shards.take(2, prepare(lasting))).isEqualTo("TOO_LONG_LIVED");
    shards.assertNothingLeft();
  }

  @Test
  void whatAShardHasHeardTravelsWithItsDirectories() {
    shards.commit(shards.sign(1, command("a/x=1", "b/x=1")));
    long committed = shards.on(1).entry("a/x").valueHeight();
    shards.move("b", 3);
    assertThat(SystemRecords.peer(shards.on(3).state.find(SystemKeys.peer(1))).seen())
        .isGreaterThanOrEqualTo(committed);
  }

  @Test
  void aKeyOnItsWayIsNeitherAbsentNorWritable() {
    Envelope wide = shards.sign(1, command("a/x=0"), KeyAccess.tree(KeyPath.ROOT));
    wide.participants().forEach(shard -> shards.take(shard, prepare(wide)));
    shards.on(1).tell(ADMIN, command(new Statement.Move(KeyPath.parse("a"), 2)));
    shards.take(1, shards.decide(wide));
    assertThat(told(shards.on(1).outcomes(wide).get(0))).isEqualTo("LOCKED");
  }

  @Test
  void newValidatorsCanBeAnnouncedWithoutOtherTraffic() {
    SigningKey next = TestChain.key("successor");
    EngineWire.LightBlock handover = shards.header(2, TestShards.validator(2), next);
    shards.on(2).tell("b/y=1");
    var follow =
        ShardStep.Kind.FOLLOW
            .step()
            .addEvidence(
                shards.evidence(2).toBuilder()
                    .addHandovers(handover)
                    .setHeader(shards.header(2, next, next)));
    assertThat(List.of(shards.take(3, follow), shards.take(3, follow)))
        .containsExactly("taken", "NOTHING_TO_DO");
    assertThat(shards.take(3, shards.learn(B, 2))).isEqualTo("BAD_EVIDENCE");
  }

  @Test
  void aShardFollowsHandoversAndThenRefusesTheRetiredKey() {
    SigningKey next = TestChain.key("successor");
    EngineWire.LightBlock handover = shards.header(2, TestShards.validator(2), next);
    Envelope first = shards.sign(1, command("b/x=1"));
    shards.take(2, prepare(first));
    var vote =
        shards.decide(first).getEvidence(0).toBuilder().setHeader(shards.header(2, next, next));
    assertThat(shards.take(1, shards.decide(first).setEvidence(0, vote))).isEqualTo("BAD_EVIDENCE");
    assertThat(shards.take(1, shards.decide(first).setEvidence(0, vote.addHandovers(handover))))
        .isEqualTo("taken");
    shards.take(2, shards.finish(first));
    assertThat(shards.take(1, shards.forget(first, 2))).isEqualTo("BAD_EVIDENCE");
  }

  @Test
  void workThatOutgrowsAStepIsDoneInParts() {
    Command many =
        command(IntStream.range(0, 900).mapToObj(i -> "b/" + i + "/v=" + i).toArray(String[]::new))
            .withFuel(30_000_000);
    assertThat(shards.on(2).tell(ADMIN, many)).isEmpty();
    Map<String, String> before = shards.values();
    long height = shards.on(3).height;
    shards.move("b", 3);
    assertThat(shards.on(3).height - height).isGreaterThan(5);
    assertThat(shards.values()).isEqualTo(before);
    assertThat(shards.on(2).entry("/").beneath()).isEqualTo(Tally.NONE);
    assertThat(
            told(
                shards.commit(
                    shards.sign(1, command(new Statement.Delete(B, true)).withFuel(30_000_000)))))
        .isEqualTo("901");
    assertThat(shards.values()).containsOnlyKeys("a/x", "c/x");
    shards.assertNothingLeft();
  }

  @Test
  void aCommandThatWouldNotFitAStepFailsAndLocksNothing() {
    Stream.of("b/1=", "b/2=")
        .forEach(
            put ->
                assertThat(
                        shards
                            .on(2)
                            .tell(ADMIN, command(put + "v".repeat(400_000)).withFuel(5_000_000)))
                    .isEmpty());
    assertThat(shards.on(1).tell(ADMIN, command("a/1=" + "v".repeat(400_000)).withFuel(5_000_000)))
        .isEmpty();
    assertThat(
            Stream.of(
                    command("a/y=get(b/1)", "a/z=get(b/2)"),
                    command("b/y=get(a/1)", "b/z=get(a/1)"))
                .map(large -> told(shards.commit(shards.sign(1, large.withFuel(20_000_000))))))
        .containsOnly("TOO_MUCH_ACROSS");
    shards.assertNothingLeft();
  }

  @Test
  void aMoveWaitsForLocksAndTakesNothingButTheWholeDirectory() {
    assertThat(shards.take(3, shards.receive(B, 2, 3)))
        .as("it has not left")
        .isEqualTo("NOTHING_TO_DO");
    shards.take(2, prepare(transfer));
    shards.take(3, prepare(transfer));
    assertThat(shards.on(2).tell(ADMIN, command(new Statement.Move(B, 3)))).isEqualTo("0");
    assertThat(shards.take(3, shards.receive(B, 2, 3))).isEqualTo("NOTHING_TO_DO");
    shards.take(1, shards.decide(transfer));
    shards.take(2, shards.finish(transfer));

    var honest = shards.receive(B, 2, 3);
    assertThat(shards.take(1, honest)).as("it is for another").isEqualTo("NOTHING_TO_DO");
    assertThat(
            shards.take(
                3,
                honest
                    .clone()
                    .setEvidence(
                        0,
                        shards.evidence(
                            2, Locations.standing(B), Ranges.of(Range.only(SystemKeys.CHAIN))))))
        .isEqualTo("BAD_EVIDENCE");
    assertThat(shards.take(2, shards.learn(B, 1)))
        .as("it has not arrived")
        .isEqualTo("NOTHING_TO_DO");
    shards.carry(B, 2, 3);
    assertThat(shards.on(3).tell("increment(b/x)")).isEqualTo("19");

    shards.move("b", 2);
    assertThat(shards.take(3, honest)).as("an old move").isEqualTo("NOTHING_TO_DO");
    assertThat(shards.values()).containsEntry("b/x", "20");
    assertThat(SystemRecords.mapVersion(shards.on(1).state.find(SystemKeys.MAP))).isEqualTo(4);
  }

  @Test
  void onlyANewDirectoryGoesWithoutAnAdmin() {
    SigningKey guest = TestChain.key("guest");
    assertThat(
            Stream.of("a/y", "b/y", "new/y")
                .map(
                    key ->
                        shards
                            .on(1)
                            .tell(guest, command(new Statement.Home(KeyPath.parse(key), 2)))))
        .containsExactly("0", "0", "1");
    assertThat(shards.on(1).tell(ADMIN, command(new Statement.Move(KeyPath.parse("kept"), 1))))
        .isEqualTo("0");
    assertThat(shards.on(1).tell(guest, command(new Statement.Home(KeyPath.parse("kept/y"), 2))))
        .isEqualTo("0");
    assertThat(shards.on(2).tell(guest, command(new Statement.Move(B, 1)))).isEqualTo("NOT_ADMIN");
    assertThat(shards.on(2).tell(ADMIN, command(new Statement.Move(B, 4))))
        .isEqualTo("NO_SUCH_SHARD");
  }

  @Test
  void carriedInputsMustBeOwnedAndUnlockedAndCannotBeWritten() {
    BiFunction<Integer, String, String> run =
        (from, call) -> {
          KeyAccess input = KeyAccess.value(KeyPath.parse("b/x"));
          return shards
              .on(3)
              .tell(
                  ADMIN,
                  command(
                      new Statement.RunOn(
                          TypedText.call(call),
                          List.of(new Hold(from, input)),
                          List.of(shards.evidence(from, Barriers.withKeys(List.of(input)))))));
        };
    assertThat(
            Stream.of("sum(b/x,\"1\")", "increment(b/x)", "get(c/x)")
                .map(call -> run.apply(2, call)))
        .containsExactly("21", "HAS_EFFECTS", "ELSEWHERE");
    assertThat(run.apply(1, "get(b/x)")).isEqualTo("BAD_EVIDENCE");
    shards.take(2, prepare(transfer));
    assertThat(run.apply(2, "get(b/x)")).isEqualTo("BAD_EVIDENCE");
  }

  @Test
  void noChangedByteOfAStepChangesWhatItDoes() {
    shards.take(2, prepare(transfer));
    shards.take(3, prepare(transfer));
    shards.take(1, shards.decide(transfer));
    byte[] step = ShardStep.encode(shards.finish(transfer).build()).toArray();
    TestChain chain = shards.on(2);
    Trie before = chain.state;
    for (int i = 0; i < step.length; i++) {
      byte[] changed = step.clone();
      changed[i] ^= (byte) (1 << i % 8);
      chain.state = before;
      boolean taken = chain.block(Bytes.of(changed)).get(0).code() == 0;
      assertThat(chain.values()).isEqualTo(Map.of("b/x", taken ? "19" : "20"));
    }
  }
}
