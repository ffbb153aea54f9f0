package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static io.quorate.machine.TestChain.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GovernanceTest {
  private static final SigningKey SECOND = TestChain.key("second");
  private static final SigningKey THIRD = TestChain.key("third");
  private static final PublicKey FIRST_VALIDATOR = TestChain.key("validator").publicKey();
  private static final PublicKey NEWCOMER = TestChain.key("newcomer").publicKey();
  private static final Statement ADD = new Statement.AddValidator(NEWCOMER, "new", 10);
  private static final Statement REMOVE = new Statement.RemoveValidator(NEWCOMER);

  private final TestChain alone = new TestChain(false, 1, ADMIN);
  private final TestChain shared = new TestChain(false, 2, ADMIN, SECOND, THIRD);

  @Test
  void theEngineHearsOnlyOfTheNetChange() {
    assertThat(updates(ADD, REMOVE)).isEmpty();
    assertThat(updates(ADD, new Statement.RemoveValidator(FIRST_VALIDATOR)))
        .containsExactlyInAnyOrder(
            new ValidatorSet.Member(NEWCOMER, 10), new ValidatorSet.Member(FIRST_VALIDATOR, 0));
    assertThat(updates(ADD, ADD)).as("a failed command changes nothing").isEmpty();
  }

  @Test
  void aChangeThatWouldEndTheChainOrConfuseNamesIsRefused() {
    assertThat(
            Stream.of(
                    new Statement.RemoveValidator(FIRST_VALIDATOR),
                    REMOVE,
                    ADD,
                    ADD,
                    new Statement.AddValidator(SECOND.publicKey(), "new", 10),
                    REMOVE,
                    new Statement.AddValidator(NEWCOMER, "other", 10),
                    new Statement.AddValidator(SECOND.publicKey(), "new", 20),
                    new Statement.RemoveAdmin(ADMIN.publicKey()),
                    new Statement.SetThreshold(2))
                .map(statement -> alone.tell(ADMIN, command(statement))))
        .containsExactly(
            "LAST_VALIDATOR",
            "NOT_A_MEMBER",
            "0",
            "ALREADY_MEMBER",
            "ALREADY_MEMBER",
            "0",
            "KEY_HAS_NAME",
            "0",
            "TOO_FEW_ADMINS",
            "TOO_FEW_ADMINS");
    assertThat(Roster.of(alone.state).names()).isEqualTo(Map.of(SECOND.publicKey(), "new"));
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -10, 1, 15, Limits.POWER + 10})
  void aPowerIsAMultipleOfTen(long power) {
    assertThatThrownBy(() -> new Statement.AddValidator(NEWCOMER, "new", power))
        .hasMessageContaining("multiple of 10");
  }

  @Test
  void aPendingChangeIsListedUntilItAppliesAndALateApprovalLeavesNothing() {
    assertThat(shared.tell(ADMIN, command(ADD))).isEqualTo("1");
    assertThat(pending()).containsExactly(new Proposal(ADD, List.of(ADMIN.publicKey()), 1));
    assertThat(shared.tell(SECOND, command(ADD))).isEqualTo("0");
    assertThat(shared.tell(THIRD, command(ADD))).isEqualTo("ALREADY_MEMBER");
    Statement grant = new Statement.Grant(NEWCOMER, KeyPath.ROOT);
    assertThat(Stream.of(ADMIN, SECOND, THIRD).map(admin -> shared.tell(admin, command(grant))))
        .containsExactly("1", "0", "0");
    assertThat(pending()).isEmpty();
  }

  @Test
  void anApprovalEndsWithItsAdminOrWhenTakenBack() {
    shared.tell(THIRD, command(ADD));
    Stream.of(ADMIN, SECOND)
        .forEach(
            admin -> shared.tell(admin, command(new Statement.RemoveAdmin(THIRD.publicKey()))));
    assertThat(pending()).as("nothing is left that a return could revive").isEmpty();
    assertThat(shared.tell(ADMIN, command(ADD))).isEqualTo("1");

    Command withdraw = command(new Statement.Withdraw(pending().get(0).id()));
    assertThat(Stream.of(SECOND, THIRD, ADMIN).map(admin -> shared.tell(admin, withdraw)))
        .containsExactly("NOT_APPROVED", "NOT_ADMIN", "0");
    assertThat(pending()).isEmpty();
    assertThat(shared.tell(ADMIN, command(new Statement.RemoveAdmin(SECOND.publicKey()))))
        .isEqualTo("TOO_FEW_ADMINS");
  }

  @Test
  void aRotatedKeyLosesAllToItsSuccessor() {
    alone.tell(ADMIN, command(new Statement.Grant(ADMIN.publicKey(), KeyPath.parse("a"))));
    assertThat(
            alone.tell(
                ADMIN, command(new Statement.RotateAdmin(ADMIN.publicKey(), SECOND.publicKey()))))
        .isEqualTo("0");
    assertThat(
            List.of(
                alone.tell(ADMIN, command("a=1")),
                alone.tell(ADMIN, command(ADD)),
                alone.tell(SECOND, command("a=1")),
                alone.tell(SECOND, command(ADD))))
        .containsExactly("FORBIDDEN", "NOT_ADMIN", "", "0");
  }

  @Test
  void aNewThresholdHoldsWithinItsOwnBlock() {
    assertThat(
            alone
                .run(
                    ADMIN,
                    command(
                        new Statement.AddAdmin(SECOND.publicKey()),
                        new Statement.SetThreshold(2),
                        ADD))
                .values())
        .extracting(Bytes::text)
        .containsExactly("0", "0", "1");
  }

  private List<ValidatorSet.Member> updates(Statement... statements) {
    return Machine.execute(
            alone.state,
            new Block(1, alone.time, List.of(alone.envelope(ADMIN, command(statements)).encode())))
        .validators();
  }

  private List<Proposal> pending() {
    return StreamSupport.stream(
            shared.state.scan(Range.under(SystemKeys.PROPOSALS)).spliterator(), false)
        .map(Proposal::read)
        .toList();
  }
}
