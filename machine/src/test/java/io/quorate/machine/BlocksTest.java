package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static io.quorate.machine.TestChain.command;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BlocksTest {
  private final TestChain chain = TestChain.open();

  @Test
  void theAppHashChangesWithEveryTransactionAndOnlyThen() {
    Hash genesis = chain.state.hash();
    chain.block();
    assertThat(chain.state.hash()).isEqualTo(genesis);
    Set<Hash> seen = new HashSet<>(Set.of(genesis));
    for (String useless : List.of("no equals sign", "no equals sign", "get(nothing)")) {
      chain.block(Bytes.utf8(useless));
      assertThat(seen.add(chain.state.hash())).isTrue();
      assertThat(chain.head().getHeight()).isEqualTo(chain.height);
    }
  }

  @Test
  void anEnvelopeRunsOnceWithinABlockAndAcrossBlocks() {
    chain.tell("n=0");
    Bytes increment = chain.envelope(ADMIN, command("increment(n)")).encode();
    assertThat(chain.block(increment, increment))
        .extracting(TxResult::code)
        .containsExactly(0, Code.REPEATED.number());
    assertThat(chain.block(increment))
        .extracting(TxResult::code)
        .containsExactly(Code.REPEATED.number());
    assertThat(chain.values()).containsEntry("n", "1");
  }

  @Test
  void whatCheckTxWouldRefuseGetsAResultAndLeavesNoRecord() {
    Bytes good = chain.envelope(ADMIN, command("a=1")).encode();
    Bytes forged = good.slice(0, good.size() - 1).append(good.at(good.size() - 1) ^ 1);
    List<TxResult> results =
        chain.block(
            Bytes.EMPTY,
            Bytes.fromHex("00ff"),
            Bytes.fromHex("ff"),
            Bytes.utf8("a=" + "x".repeat(Limits.TRANSACTION_BYTES)),
            forged,
            chain.envelope("other", 30, ADMIN, command("a=1")).encode(),
            chain.envelope("chain", 0, ADMIN, command("a=1")).encode());
    assertThat(results)
        .extracting(result -> Code.of(result.code()).orElseThrow())
        .containsExactly(
            Code.MALFORMED,
            Code.MALFORMED,
            Code.MALFORMED,
            Code.MALFORMED,
            Code.BAD_SIGNATURE,
            Code.WRONG_CHAIN,
            Code.EXPIRED);
    assertThat(chain.values()).isEmpty();
    assertThat(chain.head().getRecords()).isZero();
    assertThat(chain.block(good).get(0).code()).as("the forgery did not use up the id").isZero();
  }

  @Property(seed = "7", tries = 500)
  void noBytesStopTheMachine(@ForAll byte[] noise, @ForAll boolean tagged) {
    TestChain closed = new TestChain(false, 1, ADMIN);
    assertThat(closed.block((tagged ? Bytes.utf8("\0QTX\1") : Bytes.EMPTY).append(Bytes.of(noise))))
        .singleElement()
        .extracting(TxResult::code)
        .isNotEqualTo(0);
  }

  @Test
  void commandsOfOneEnvelopeFailApartAndSeeEarlierOnes() {
    Envelope envelope =
        chain.envelope(
            ADMIN,
            command("a=1"),
            command("b=2", "get(nothing)"),
            command("sum(a,a)"),
            command("get(b)"));
    chain.block(envelope.encode());
    assertThat(chain.outcomes(envelope))
        .extracting(TestChain::told)
        .containsExactly("", "ABSENT", "2", "ABSENT");
  }

  @Test
  void onlyCheckTxCapsTheLifetime() {
    Bytes longLived =
        chain.envelope("chain", Limits.LIFETIME_SECONDS + 1, ADMIN, command("a=1")).encode();
    assertThat(Admission.check(chain.state, longLived, chain.time, Decoder.FORGETFUL).code())
        .isEqualTo(Code.TOO_LONG_LIVED.number());
    assertThat(
            Admission.check(chain.state, longLived, chain.time.plusSeconds(1), Decoder.FORGETFUL)
                .fuelWanted())
        .isEqualTo(TestChain.FUEL);
    chain.time = chain.time.minusSeconds(86_400);
    assertThat(chain.block(longLived).get(0).code()).isZero();
  }

  @Test
  void whatIsPastTheBlocksFuelDoesNotRun() {
    Bytes[] greedy =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    chain
                        .envelope(ADMIN, command(i + "=x").withFuel(Limits.TRANSACTION_FUEL))
                        .encode())
            .toArray(Bytes[]::new);
    assertThat(chain.block(greedy))
        .extracting(TxResult::code)
        .containsExactly(0, 0, Code.BLOCK_FULL.number());
  }

  @Test
  void aLeafHoldsTheHeightOfTheLastChangeAtOrBeneathIt() {
    chain.tell("a/b/c=1", "z=1");
    chain.tell("a/d=1");
    assertThat(Stream.of("/", "a", "a/d", "a/b", "z").map(path -> chain.entry(path).height()))
        .containsExactly(2L, 2L, 2L, 1L, 1L);
  }

  @Test
  void theOldestExpiredRecordsAreDroppedAFewAtATimeButNeverTheNewest() {
    long first = chain.time.getEpochSecond() - 1_000_000;
    List<TxId> old =
        IntStream.range(0, Limits.RECORDS_KEPT + 150)
            .mapToObj(i -> new TxId(first + i, Hash.of(Bytes.EMPTY)))
            .toList();
    List<Leaf> leaves =
        new ArrayList<>(
            old.stream().map(id -> new Leaf(SystemKeys.record(id), SystemKeys.PRESENT)).toList());
    leaves.add(
        new Leaf(
            SystemKeys.HEAD, Bytes.of(StateWire.Head.newBuilder().setRecords(old.size()).build())));
    chain.state = chain.state.with(leaves, List.of());

    chain.tell("a=1");
    assertThat(chain.head().getDroppedExpiry()).isEqualTo(first + 100);
    chain.tell("a=2");
    assertThat(chain.head().getRecords()).isEqualTo(Limits.RECORDS_KEPT);
    assertThat(chain.state.find(SystemKeys.record(old.get(151)))).isNull();
    assertThat(chain.state.find(SystemKeys.record(old.get(152)))).isNotNull();

    assertThat(
            Stream.of(first + 151, first + 152, chain.time.getEpochSecond())
                .map(
                    expiry ->
                        Fate.Missing.of(
                            new TxId(expiry, Hash.of(SystemKeys.PRESENT)),
                            chain.head(),
                            chain.time)))
        .containsExactly(Fate.Missing.TOO_LONG_AGO, Fate.Missing.NEVER, Fate.Missing.NOT_YET);
  }

  @Test
  void oneCommandCanDeleteFiftyThousandShortKeys() {
    for (int batch = 0; batch < 50; batch++) {
      String[] puts =
          IntStream.range(1_000 * batch, 1_000 * (batch + 1))
              .mapToObj(i -> "dir/key" + i + "=1")
              .toArray(String[]::new);
      assertThat(chain.tell(ADMIN, command(puts).withFuel(Limits.TRANSACTION_FUEL))).isEmpty();
    }
    Command delete = command(new Statement.Delete(KeyPath.parse("dir"), true));
    assertThat(chain.tell(ADMIN, delete.withFuel(Limits.TRANSACTION_FUEL))).isEqualTo("50000");
  }
}
