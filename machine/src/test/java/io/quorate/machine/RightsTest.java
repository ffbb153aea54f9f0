package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static io.quorate.machine.TestChain.command;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RightsTest {
  private static final SigningKey ALICE = TestChain.key("alice");
  private static final Command GRANT =
      command(new Statement.Grant(ALICE.publicKey(), KeyPath.parse("team/a")));
  private static final Command REVOKE =
      command(new Statement.Revoke(ALICE.publicKey(), KeyPath.parse("team/a")));
  private final TestChain chain = new TestChain(false, 1, ADMIN);

  @Test
  void aGrantCoversItsKeyAndWhatIsBeneathUntilItIsRevoked() {
    chain.tell(ADMIN, GRANT);
    assertThat(
            Stream.of("team/a=1", "team/a/b/c=1", "team/ab=1", "team=1")
                .map(put -> chain.tell(ALICE, command(put))))
        .containsExactly("", "", "FORBIDDEN", "FORBIDDEN");
    assertThat(chain.tell(ALICE, command(new Statement.Delete(KeyPath.parse("team"), true))))
        .isEqualTo("FORBIDDEN");
    assertThat(chain.tell(ADMIN, REVOKE)).isEqualTo("0");
    assertThat(chain.tell(ALICE, command("team/a=2"))).isEqualTo("FORBIDDEN");
    assertThat(chain.tell(ADMIN, REVOKE)).isEqualTo("NO_SUCH_GRANT");
  }

  @Test
  void incrementIsAWriteToItsArgument() {
    chain.tell(
        ADMIN,
        command(new Statement.Grant(ADMIN.publicKey(), KeyPath.ROOT), Language.statement("n=1")));
    chain.tell(ADMIN, GRANT);
    assertThat(chain.tell(ALICE, command("team/a=get(n)"))).isEqualTo("1");
    assertThat(chain.tell(ALICE, command("team/a=increment(n)"))).isEqualTo("FORBIDDEN");
  }

  @Test
  void onlyAnAdminGrantsEvenOnAnOpenChain() {
    assertThat(TestChain.open().tell(ALICE, GRANT)).isEqualTo("NOT_ADMIN");
  }

  @Test
  void theMempoolAdmitsOnlySignersWithSomeRight() {
    Bytes write = chain.envelope(ALICE, command("elsewhere=1")).encode();
    assertThat(Admission.check(chain.state, write, chain.time, Decoder.FORGETFUL).code())
        .isEqualTo(Code.NO_RIGHTS.number());
    chain.tell(ADMIN, GRANT);
    assertThat(Admission.check(chain.state, write, chain.time, Decoder.FORGETFUL).code()).isZero();
  }

  @Test
  void plainTextNeedsAnOpenChain() {
    assertThat(chain.block(Bytes.utf8("a=1")).get(0).code()).isEqualTo(Code.UNSIGNED.number());
    assertThat(TestChain.open().block(Bytes.utf8("a=1")).get(0).data()).isEqualTo(Bytes.utf8("1"));
  }

  @Test
  void aThresholdCountsEachAdminOnce() {
    SigningKey second = TestChain.key("second");
    TestChain shared = new TestChain(false, 2, ADMIN, second);
    assertThat(Stream.of(ADMIN, ADMIN).map(admin -> shared.tell(admin, GRANT)))
        .containsExactly("1", "1");
    assertThat(shared.tell(ALICE, command("team/a=1"))).isEqualTo("FORBIDDEN");
    assertThat(shared.tell(second, GRANT)).isEqualTo("0");
    assertThat(shared.tell(ALICE, command("team/a=1"))).isEmpty();
  }
}
