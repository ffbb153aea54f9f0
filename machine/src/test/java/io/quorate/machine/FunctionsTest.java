package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rules;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.QueryWire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The example modules run here as they were built. TestChain repeats every block on its read proof.
 */
class FunctionsTest {
  private static final SigningKey ALICE = TestChain.key("alice");
  private static final SigningKey BOB = TestChain.key("bob");

  private final TestChain chain = new TestChain(false, 1, ADMIN);

  @BeforeEach
  void letTheAdminWrite() {
    grant(ADMIN.publicKey().toString(), "/");
    List.of(ALICE, BOB).forEach(caller -> grant(caller.publicKey().toString(), "own"));
  }

  @Test
  void aLedgersKeysChangeOnlyThroughItsCode() {
    String code = deploy("transfer", example("transfer"));
    String alice = "bank/" + ALICE.publicKey();
    String pay = "transfer(\"" + BOB.publicKey() + "\",\"30\")";
    chain.tell(alice + "=50");
    assertThat(call(ALICE, pay)).isEqualTo("FORBIDDEN_TO_CODE");
    grant(code, "bank");

    assertThat(run(ALICE, pay).functions())
        .containsExactly(new Outcome.Called("transfer", Hash.of(example("transfer"))));
    assertThat(run(ALICE, pay).failure().message())
        .endsWith(": \"That would overdraw the account.\"");
    assertThat(call(ALICE, "transfer(\"" + ALICE.publicKey() + "\",\"20\")")).isEqualTo("20");
    assertThat(call(ALICE, alice + "=99")).isEqualTo("FORBIDDEN");
    assertThat(call(ALICE, alice + "=transfer(\"" + BOB.publicKey() + "\",\"1\")"))
        .isEqualTo("FORBIDDEN");
    assertThat(call(ALICE, "transfer(increment(" + alice + "))")).isEqualTo("FORBIDDEN");
    deploy(
        "transfer",
        TestModule.running("i32.const 0 i32.const 6 i32.const 0 i32.const 1 call $put")
            .data("bank/x")
            .bytes());
    assertThat(call(ALICE, pay)).isEqualTo("FORBIDDEN_TO_CODE");
    assertThat(chain.values()).isEqualTo(Map.of(alice, "20", "bank/" + BOB.publicKey(), "30"));
    assertThat(call(ADMIN, pay)).as("with the caller's own rights").isEmpty();
  }

  @Test
  void aDocumentNeedsBothParties() {
    grant(deploy("approval", example("approval")), "docs");
    String text = "Grüße 👋 ".repeat(40);
    String propose = "approval(\"propose\",\"7\",\"" + text + "\",\"" + BOB.publicKey() + "\")";
    String approve = "approval(\"approve\",\"7\",\"" + text + "\")";
    assertThat(call(ALICE, propose)).isEqualTo("proposed");
    assertThat(call(BOB, "approval(\"withdraw\",\"7\")")).isEqualTo("withdrawn");
    assertThat(chain.values()).isEmpty();

    call(ALICE, propose);
    assertThat(run(ALICE, approve).failure().subject())
        .isEqualTo("Your approval is not asked for.");
    assertThat(run(BOB, "approval(\"approve\",\"7\",\"other\")").failure().subject())
        .isEqualTo("That is not the proposed text.");
    assertThat(call(BOB, approve)).isEqualTo("final");
    assertThat(chain.values())
        .hasSize(3)
        .containsEntry("docs/7", text)
        .containsEntry("docs/7/parties/" + BOB.publicKey(), "approved at " + chain.height);
    assertThat(run(ALICE, "approval(\"withdraw\",\"7\")").failure().subject())
        .isEqualTo("That document is final.");
  }

  @Test
  void aCalculationNestsLikeABuiltIn() {
    deploy("primes", example("primes"));
    chain.tell("n=1000000");
    assertThat(call(ADMIN, "out=sum(primes(n),primes(\"1000001\",\"2000000\"))"))
        .isEqualTo("148933");
    assertThat(Stream.of(0, 1, 2, 3, 9, 25).map(n -> call(ADMIN, "primes(\"" + n + "\")")))
        .containsExactly("0", "0", "1", "2", "4", "9");
  }

  @Test
  void aTrapUndoesTheWritesBeforeIt() {
    deploy(
        "f",
        TestModule.running("i32.const 0 i32.const 1 i32.const 0 i32.const 1 call $put unreachable")
            .data("a")
            .bytes());
    Outcome outcome = run(ADMIN, "f()");
    assertThat(outcome.failure().message())
        .isEqualTo("The function was stopped: it reached an 'unreachable' instruction.");
    assertThat(outcome.functions()).hasSize(1);
    assertThat(chain.values()).isEmpty();
  }

  @Test
  void aModuleIsKeptWhileANameStandsForIt() {
    Bytes module = TestModule.running("").bytes();
    Bytes key = SystemKeys.module(Hash.of(module));
    assertThat(chain.tell(ALICE, TestChain.command(new Statement.Deploy("a", module))))
        .isEqualTo("FORBIDDEN");
    assertThat(deploy("sum", module)).isEqualTo("BUILT_IN_NAME");
    assertThat(deploy("a", Bytes.EMPTY)).isEqualTo("BAD_MODULE");
    Stream.of("a", "a", "ab").forEach(name -> deploy(name, module));
    assertThat(remove(ALICE, "a")).isEqualTo("FORBIDDEN");
    assertThat(remove(ADMIN, "a")).isEqualTo(Hash.of(module).toString());
    assertThat(remove(ADMIN, "a")).isEqualTo("NO_SUCH_FUNCTION");
    assertThat(call(ADMIN, "a()")).isEqualTo("UNKNOWN_OPERATION");
    assertThat(call(ADMIN, "ab()")).isEmpty();
    deploy("ab", example("primes"));
    assertThat(chain.state.find(key)).isNull();
  }

  @Test
  void aReadProofCannotPassOtherCodeOffAsCachedCode() {
    deploy("f", TestModule.running("").bytes());
    Block block =
        new Block(
            chain.height + 1,
            chain.time,
            List.of(chain.envelope(ADMIN, TestChain.command("f()")).encode()));
    QueryWire.Proof readProof = ProvedRun.run(chain.state, block).readProof();
    Trie forged =
        ShownTrie.read(
            readProof.toBuilder()
                .setAttachments(
                    0,
                    readProof.getAttachments(0).toBuilder()
                        .setContent(example("primes").toByteString()))
                .build());
    assertThatThrownBy(() -> Machine.execute(forged, block))
        .isInstanceOf(VerificationException.class);
  }

  @Test
  void theHostGivesWhatFitsAndSaysHowMuchThereIs() {
    chain.tell("a=12345", "a/x/deep=1", "a/y=2");
    String key = "i32.const 0 i32.const 1 ";
    assertThat(answer(key + "i32.const 16 i32.const 2 call $get")).isEqualTo("5 12");
    assertThat(answer("i32.const 1 i32.const 1 i32.const 16 i32.const 8 call $get"))
        .isEqualTo("-1 ");
    assertThat(answer(key + "i32.const 0 i32.const 0 i32.const 16 i32.const 8 call $list"))
        .isEqualTo("1 x");
    assertThat(answer(key + "i32.const 1 i32.const 1 i32.const 16 i32.const 8 call $list"))
        .isEqualTo("1 y");
    assertThat(answer(key + "i32.const 2 i32.const 1 i32.const 16 i32.const 8 call $list"))
        .isEqualTo("-1 ");
    assertThat(
            answer(
                "i32.const 3 i32.const 1 i32.const 0 i32.const 0 i32.const 16 i32.const 8 call"
                    + " $list"))
        .isEqualTo("1 a");
    assertThat(answer("call $arg_count")).isEqualTo("2 ");
    assertThat(answer("i32.const 1 i32.const 16 i32.const 8 call $arg")).isEqualTo("5 12345");
    assertThat(answer("i32.const -1 i32.const 16 i32.const 8 call $arg")).isEqualTo("-1 ");
    assertThat(answer("i32.const 16 i32.const 4 call $caller"))
        .isEqualTo("64 " + ADMIN.publicKey().toString().substring(0, 4));
    assertThat(answer("call $height i32.wrap_i64")).isEqualTo(chain.height + " ");
    assertThat(answer("call $time i64.const 1000 i64.div_s i32.wrap_i64"))
        .isEqualTo(chain.time.getEpochSecond() + " ");
    assertThat(answer(key + "call $del")).isEqualTo("1 ");
    assertThat(chain.values()).containsOnlyKeys("a/x/deep", "a/y");
  }

  @Test
  void aStepOfAListingCostsTheSameBesideManyFreshWrites() {
    deploy(
        "f",
        TestModule.running(
                "i32.const 0 i32.const 1 i32.const 0 i32.const 0 i32.const 8 i32.const 8 call $list"
                    + " drop")
            .data("a")
            .bytes());
    Command list = TestChain.command("f()");
    long alone = chain.run(ADMIN, list).fuel();
    Envelope busy =
        chain.envelope(
            ADMIN,
            TestChain.command(
                    IntStream.range(0, 500).mapToObj(i -> "a/" + i + "=1").toArray(String[]::new))
                .withFuel(5_000_000),
            list);
    chain.block(busy.encode());
    assertThat(chain.values()).hasSize(500);
    assertThat(chain.outcomes(busy).get(1).fuel()).isLessThan(alone + 1_000);
  }

  @Test
  void whatAFunctionHandsOverIsChecked() {
    assertThat(failure("i32.const 0 i32.const 4 call $del drop", "a//b"))
        .isEqualTo("it named a key that is not valid: a//b");
    assertThat(failure("i32.const 0 i32.const 1 i32.const 0 i32.const 0 call $put", "/"))
        .contains("the root");
    assertThat(failure("i32.const 0 i32.const 524289 call $result", ""))
        .contains("more than 512 KiB");
    assertThat(failure("i32.const 0 i32.const 9000 call $fail", "€".repeat(100)))
        .isEqualTo("€".repeat(85));
    assertThat(failure("i32.const 0 i32.const 2 call $fail", "€")).isEqualTo("0xe282");
    assertThat(
            failure(
                "i32.const 4 i32.const 0 i32.const 0 i32.const 0 call $abort", "\4\0\0\0n\0o\0"))
        .isEqualTo("no");
  }

  @Test
  void aRepeatedRequestNamesTheCodeThatFirstRan() {
    deploy("primes", example("primes"));
    Command command = TestChain.command("primes(\"10\")").withRequestId("once");
    Outcome first = chain.run(ADMIN, command);
    remove(ADMIN, "primes");
    assertThat(chain.run(ADMIN, command))
        .isEqualTo(first.repeatedBy(first.command(), chain.height - 2));
  }

  @Test
  void aBlockTakesTheOldestAndThenTheLightest() {
    List<Bytes> waiting =
        LongStream.of(32_000_000, 32_000_000, 31_000_000, 2_000, 900_000, 200_000)
            .mapToObj(fuel -> chain.envelope(ADMIN, Command.of().withFuel(fuel)).encode())
            .toList();
    assertThat(BlockFuel.choose(waiting, Decoder.FORGETFUL, Rules.NEWEST))
        .containsExactly(waiting.get(0), waiting.get(3), waiting.get(4), waiting.get(5));
    assertThat(BlockFuel.choose(waiting.subList(0, 3), Decoder.FORGETFUL, Rules.NEWEST))
        .containsExactly(waiting.get(0), waiting.get(2));
  }

  /** Returns the number that the code leaves, and the text that it had written at 16. */
  private String answer(String code) {
    deploy(
        "f",
        TestModule.running(
                "i32.const 12 " + code + " i32.store 0 0 i32.const 12 i32.const 12 call $result")
            .data("axy/")
            .bytes());
    Bytes result = run(ADMIN, "f(\"\",a)").value();
    return Integer.reverseBytes(ByteBuffer.wrap(result.toArray()).getInt())
        + " "
        + result.slice(4, 12).text().replace("\0", "");
  }

  private String failure(String code, String data) {
    deploy("f", TestModule.running(code).pages(9).data(data).bytes());
    return run(ADMIN, "f()").failure().subject();
  }

  @CanIgnoreReturnValue
  private String deploy(String name, Bytes module) {
    return chain.tell(
        ADMIN, Command.of(new Statement.Deploy(name, module)).withFuel(Limits.TRANSACTION_FUEL));
  }

  @CanIgnoreReturnValue
  private String remove(SigningKey signer, String name) {
    return chain.tell(signer, TestChain.command(new Statement.RemoveFunction(name)));
  }

  private void grant(String holder, String prefix) {
    chain.run(
        ADMIN,
        TestChain.command(new Statement.Grant(PublicKey.parse(holder), KeyPath.parse(prefix))));
  }

  private Outcome run(SigningKey signer, String text) {
    // The admin trusts all of these modules.
    return chain.run(
        signer,
        TestChain.command(text)
            .withFuel(Limits.TRANSACTION_FUEL)
            .withTerms(
                signer.equals(ADMIN) ? CallTerms.NONE.lending(KeyPath.ROOT) : CallTerms.NONE));
  }

  @CanIgnoreReturnValue
  private String call(SigningKey signer, String text) {
    return TestChain.told(run(signer, text));
  }

  private static Bytes example(String name) {
    try {
      return Bytes.of(Files.readAllBytes(Path.of("../examples/functions", name, name + ".wasm")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
