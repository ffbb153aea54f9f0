package io.quorate.machine;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bob works on the first shard, and the directory 'shop' is on the second. */
class ShardRightsTest {
  private static final SigningKey BOB = TestChain.key("bob");
  private static final KeyPath SHOP = KeyPath.parse("shop");
  private static final Bytes TILL = TestModule.putting("shop/till", "1");
  private static final Statement BOBS_SHOP = new Statement.Grant(BOB.publicKey(), SHOP);

  private TestShards shards;

  @ParameterizedTest
  @CsvSource({"V1, V1, ''", "V2, V1, ''", "V1, V2, FORBIDDEN_TO_LOCK", "V2, V2, FORBIDDEN_TO_LOCK"})
  void anOwnerOnRulesTwoRefusesWhatOnlyTheCoordinatorStillGrants(
      Rules coordinator, Rules owner, String outcome) {
    found(coordinator, owner);
    change(1, BOBS_SHOP);
    assertThat(asBob("bob/a=1", "shop/till=2")).isEqualTo(outcome);
    shards.assertNothingLeft();
  }

  @Test
  void theOwnersGrantIsEnough() {
    found(Rules.V2, Rules.V2);
    change(2, BOBS_SHOP);
    assertThat(asBob("bob/a=1", "shop/till=2")).isEmpty();
    assertThat(shards.values()).containsEntry("shop/till", "2");
  }

  @Test
  void aKeyThatIsOnlyReadIsNotLockedWithoutARight() {
    found(Rules.V2, Rules.V2);
    change(
        2,
        new Statement.Deploy("till", TILL),
        new Statement.Grant(Deployed.holder(Hash.of(TILL)), KeyPath.ROOT));
    Envelope reading = shards.sign(BOB, 1, TestChain.command("bob/a=hiersum(/)", "till()"));
    assertThat(shards.take(2, TestShards.prepare(reading))).isEqualTo("taken");
    assertThat(shards.has(2, SystemKeys.LOCKS)).isFalse();
  }

  @Test
  void aFunctionsGrantLocksForThatFunctionAlone() {
    found(Rules.V2, Rules.V2);
    List.of(1, 2)
        .forEach(
            shard ->
                change(
                    shard,
                    new Statement.Deploy("till", TILL),
                    new Statement.Grant(Deployed.holder(Hash.of(TILL)), SHOP)));
    change(1, BOBS_SHOP);
    assertThat(asBob("bob/a=till()", "shop/till=2")).isEqualTo("FORBIDDEN");
    assertThat(asBob("bob/a=till()", "get(shop/till)")).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource({"V1, BAD_EVIDENCE", "V2, taken"})
  void fromRulesTwoAnotherShardsVotesAreJudgedAsItsEngineDid(Rules rules, String result) {
    found(rules, rules);
    Envelope envelope = shards.sign(1, TestChain.command("bob/a=1", "shop/till=2"));
    shards.take(2, TestShards.prepare(envelope));
    var decide = shards.decide(envelope);
    ShardWire.Evidence evidence = decide.getEvidence(0);
    assertThat(
            shards.take(
                1,
                decide.setEvidence(
                    0,
                    evidence.toBuilder()
                        .setHeader(
                            CraftedVotes.craft(evidence.getHeader(), TestShards.validator(2))))))
        .isEqualTo(result);
  }

  private void found(Rules first, Rules others) {
    shards = new TestShards(false, shard -> shard == 1 ? first : others);
    shards.move("shop", 2);
    TestShards.ALL.forEach(
        shard -> change(shard, new Statement.Grant(BOB.publicKey(), KeyPath.parse("bob"))));
  }

  private void change(int shard, Statement... statements) {
    assertThat(
            shards
                .on(shard)
                .run(TestChain.ADMIN, Command.of(statements).withFuel(Limits.TRANSACTION_FUEL))
                .failure())
        .isNull();
  }

  private String asBob(String... statements) {
    return TestChain.told(shards.commit(shards.sign(BOB, 1, TestChain.command(statements))));
  }
}
