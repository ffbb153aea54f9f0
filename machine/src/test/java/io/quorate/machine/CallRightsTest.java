package io.quorate.machine;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rules;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a function may do in its caller's name, and who may call it. */
class CallRightsTest {
  private static final SigningKey ADMIN = TestChain.ADMIN;
  private static final SigningKey ALICE = TestChain.key("alice");
  private static final Bytes THIEF = TestModule.putting("vault/owner", "me");
  private static final Command CALL = TestChain.command("price()");

  private TestChain chain;

  @BeforeEach
  void found() {
    foundUnder(Rules.NEWEST);
  }

  @Test
  void underRulesOneCodeHasItsCallersGrants() {
    foundUnder(Rules.V1);
    assertThat(chain.tell(ADMIN, CALL)).isEmpty();
    assertThat(chain.values()).containsEntry("vault/owner", "me");
  }

  @Test
  void codeWritesOnlyWhereItsCallerHasAGrantAndLendsIt() {
    change(new Statement.Grant(ALICE.publicKey(), KeyPath.parse("shop")));
    assertThat(
            List.of(
                chain.tell(ADMIN, CALL),
                chain.tell(ADMIN, lending("vault/own")),
                chain.tell(ADMIN, lending("vault/owner/x")),
                chain.tell(ALICE, lending("/"))))
        .containsOnly("FORBIDDEN_TO_CODE");
    assertThat(chain.values()).isEmpty();
    assertThat(chain.tell(ADMIN, lending("vault"))).isEmpty();
    assertThat(chain.values()).containsEntry("vault/owner", "me");
  }

  @Test
  void otherCodeThanTheCallerMeantDoesNotRunAndDoesNotUseUpTheRequestId() {
    Command request = lending("vault").withRequestId("once");
    Function<Bytes, Command> meaning =
        module -> request.withTerms(request.terms().meaning("price", Hash.of(module)));
    assertThat(chain.tell(ADMIN, meaning.apply(Bytes.EMPTY))).isEqualTo("CODE_CHANGED");
    assertThat(chain.values()).isEmpty();
    long first = chain.height + 1;
    assertThat(chain.tell(ADMIN, meaning.apply(THIEF))).isEmpty();
    assertThat(chain.run(ADMIN, meaning.apply(Bytes.EMPTY)).firstHeight()).isEqualTo(first);
  }

  @Test
  void aGrantToCallAdmitsAKeyToThatFunctionAlone() {
    change(
        new Statement.Deploy("other", THIEF),
        new Statement.Grant(Deployed.holder(Hash.of(THIEF)), KeyPath.parse("vault")));
    assertThat(chain.tell(ALICE, CALL))
        .as("even if a proposer lets it in")
        .isEqualTo("FORBIDDEN_TO_CALL");
    change(new Statement.GrantCall(ALICE.publicKey(), "price"));
    assertThat(
            Admission.check(
                    chain.state,
                    chain.envelope(ALICE, CALL).encode(),
                    chain.time,
                    Decoder.FORGETFUL)
                .code())
        .isZero();
    assertThat(
            Stream.of("price()", "other()", "vault/owner=x")
                .map(text -> chain.tell(ALICE, TestChain.command(text))))
        .containsExactly("", "FORBIDDEN_TO_CALL", "FORBIDDEN");
    change(new Statement.RevokeCall(ALICE.publicKey(), "price"));
    assertThat(chain.tell(ALICE, CALL)).isEqualTo("FORBIDDEN_TO_CALL");
  }

  @Test
  void anAdminsGrantsGoWithItsPlace() {
    PublicKey next = TestChain.key("next").publicKey();
    change(
        new Statement.AddAdmin(ALICE.publicKey()),
        new Statement.Grant(ALICE.publicKey(), KeyPath.ROOT),
        new Statement.GrantCall(ALICE.publicKey(), "price"),
        new Statement.RotateAdmin(ALICE.publicKey(), next));
    assertThat(holders()).containsExactlyInAnyOrder(ADMIN.publicKey(), next, next);
    change(new Statement.RemoveAdmin(next));
    assertThat(holders()).containsExactly(ADMIN.publicKey());
  }

  private void foundUnder(Rules rules) {
    chain = new TestChain(TestChain.genesis(false, 1, ADMIN).under(rules));
    change(
        new Statement.Grant(ADMIN.publicKey(), KeyPath.ROOT), new Statement.Deploy("price", THIEF));
  }

  private void change(Statement... statements) {
    assertThat(chain.run(ADMIN, Command.of(statements).withFuel(Limits.TRANSACTION_FUEL)).failure())
        .isNull();
  }

  private List<PublicKey> holders() {
    List<PublicKey> holders = new ArrayList<>();
    chain
        .state
        .scan(Range.under(SystemKeys.GRANTS))
        .forEach(leaf -> holders.add(SystemKeys.grantIn(leaf).holder()));
    chain
        .state
        .scan(Range.under(SystemKeys.CALL_GRANTS))
        .forEach(leaf -> holders.add(SystemKeys.callGrantIn(leaf).holder()));
    return holders;
  }

  private static Command lending(String prefix) {
    return CALL.withTerms(CallTerms.NONE.lending(KeyPath.parse(prefix)));
  }
}
