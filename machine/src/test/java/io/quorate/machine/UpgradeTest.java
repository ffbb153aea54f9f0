package io.quorate.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.Release;
import io.quorate.protocol.Rules;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** TestChain repeats every block on its read proof, the first of new rules too. */
class UpgradeTest {
  private static final List<SigningKey> VALIDATORS =
      Stream.of("a", "b", "c", "d").map(TestChain::key).toList();
  private static final SigningKey ADMIN = TestChain.ADMIN;
  private static final Upgrade SOON = new Upgrade(2, 0);

  private final TestChain chain =
      new TestChain(
          new Genesis(
                  "chain",
                  new Roster(
                      new ValidatorSet(
                          VALIDATORS.stream()
                              .map(key -> new ValidatorSet.Member(key.publicKey(), 10))
                              .toList()),
                      Map.of()),
                  false,
                  List.of(ADMIN.publicKey()),
                  1,
                  List.of())
              .under(Rules.V1));

  @Test
  void newRulesBeginOnceOrderedAndAQuorumIsReady() {
    order(SOON);
    announce(0, 1);
    chain.run(TestChain.key("stranger"), SOON.announcement(Release.THIS));
    chain.block();
    assertThat(chain.rules()).isEqualTo(1);

    announce(2);
    assertThat(chain.rules()).isEqualTo(1);
    chain.block();
    assertThat(chain.rules()).isEqualTo(2);
    assertThat(
            List.of(SystemRecords.chainOf(chain.state).getRulesSince(), chain.head().getHeight()))
        .containsOnly(chain.height);
    assertThat(chain.state.scan(Range.under(SystemKeys.GRANTS))).isEmpty();

    order(SOON);
    assertThat(chain.state.scan(Range.under(SystemKeys.GRANTS)))
        .as("a late order leaves nothing")
        .isEmpty();
  }

  @Test
  void validatorsAloneCannotUpgradeEvenIfAHeaderSaysSo() {
    announce(0, 1, 2, 3);
    assertThat(Upgrade.rulesAt(chain.height + 1, chain.state)).isEqualTo(1);
    assertThat(
            Machine.execute(chain.state, new Block(chain.height + 1, chain.time, List.of(), 2))
                .state()
                .hash())
        .isEqualTo(chain.state.hash());
    assertThat(chain.tell(VALIDATORS.get(0), TestChain.command(SOON.order())))
        .isEqualTo("NOT_ADMIN");
  }

  @Test
  void anOrderWaitsForItsHeightAndCanBeCancelled() {
    Upgrade cancelled = new Upgrade(2, 8);
    order(new Upgrade(2, 10));
    order(cancelled);
    announce(0, 1, 2);
    chain.run(ADMIN, TestChain.command(cancelled.cancellation()));
    while (chain.rules() == 1 && chain.height < 20) {
      chain.block();
    }
    assertThat(chain.height).isEqualTo(10);
  }

  @Test
  void theMempoolTakesOneAnnouncementFromEachValidatorAndOnlyWhenItIsAsked() {
    assertThat(admits(VALIDATORS.get(0), SOON.announcement(Release.THIS))).isFalse();
    order(SOON);
    assertThat(admits(VALIDATORS.get(0), SOON.announcement(Release.THIS))).isTrue();
    assertThat(admits(VALIDATORS.get(0), TestChain.command("a=1"))).isFalse();
    assertThat(admits(TestChain.key("stranger"), SOON.announcement(Release.THIS))).isFalse();
    announce(0);
    assertThat(admits(VALIDATORS.get(0), SOON.announcement(Release.THIS))).isFalse();
  }

  /**
   * The first release cannot parse these, so under its rules they must fare exactly as any other
   * junk.
   */
  @Test
  void whatRulesTwoBringIsMalformedUnderRulesOne() {
    Command call = TestChain.command("f()").withFuel(Limits.TRANSACTION_FUEL);
    List<Bytes> newer =
        Stream.of(
                call.withTerms(CallTerms.NONE.lending(KeyPath.ROOT)),
                call.withTerms(CallTerms.NONE.meaning("f", Hash.of(Bytes.EMPTY))),
                TestChain.command(new Statement.GrantCall(ADMIN.publicKey(), "f"))
                    .withFuel(Limits.TRANSACTION_FUEL),
                TestChain.command(new Statement.RevokeCall(ADMIN.publicKey(), "f")))
            .map(command -> chain.envelope(ADMIN, command).encode())
            .toList();
    List<Bytes> junk = Collections.nCopies(newer.size(), Bytes.utf8("\0junk"));
    assertThat(Machine.execute(chain.state, new Block(1, chain.time, newer)).outputs())
        .isEqualTo(Machine.execute(chain.state, new Block(1, chain.time, junk)).outputs());
    assertThat(BlockFuel.fits(newer, Decoder.FORGETFUL, Rules.V1)).isTrue();
    assertThat(BlockFuel.fits(newer, Decoder.FORGETFUL, Rules.V2)).isFalse();
  }

  @Test
  void aBlockOfRulesThatThisReleaseLacksIsNotRun() {
    TestChain newest = new TestChain(false, 1, ADMIN);
    Upgrade later = new Upgrade(Rules.NEWEST.version() + 1, 0);
    newest.run(ADMIN, TestChain.command(later.order()));
    newest.run(TestChain.key("validator"), later.announcement(new Release("9.0", later.rules())));
    assertThat(later.releases(newest.state)).containsExactly("9.0");
    assertThatThrownBy(newest::block)
        .isInstanceOf(OutdatedReleaseException.class)
        .hasMessageContaining("Install a release that has rules " + later.rules());
  }

  private void order(Upgrade upgrade) {
    assertThat(chain.tell(ADMIN, TestChain.command(upgrade.order()))).isEqualTo("0");
  }

  private void announce(int... validators) {
    IntStream.of(validators)
        .forEach(
            n ->
                assertThat(chain.tell(VALIDATORS.get(n), SOON.announcement(Release.THIS)))
                    .isEqualTo(Release.THIS.name()));
  }

  private boolean admits(SigningKey signer, Command command) {
    return Admission.check(
                chain.state,
                chain.envelope(signer, command).encode(),
                chain.time,
                Decoder.FORGETFUL)
            .code()
        == 0;
  }
}
