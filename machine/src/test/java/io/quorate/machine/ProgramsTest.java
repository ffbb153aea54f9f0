package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.machine.wasm.Metered;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** WASI, the scan of keys, and what a call costs under rules 2. */
class ProgramsTest {
  /** Writes the three bytes at 16 to the stream whose number follows. */
  private static final String PRINT =
      " i32.const 0 i32.const 16 i32.store 0 0 i32.const 4 i32.const 3 i32.store 0 0 i32.const %d"
          + " i32.const 0 i32.const 1 i32.const 8 call $fd_write drop ";

  private static final String TEXT = " ".repeat(16) + "abc";

  private final TestChain chain = TestChain.open();

  @Test
  void standardOutputIsTheResultUnlessTheExitCodeSaysOtherwise() {
    assertThat(
            run(PRINT.formatted(1)
                    + PRINT.formatted(2)
                    + PRINT.formatted(1)
                    + "i32.const 0 call $proc_exit unreachable")
                .value()
                .text())
        .isEqualTo("abcabc");
    assertThat(
            run(PRINT.formatted(1) + PRINT.formatted(2) + "i32.const 3 call $proc_exit")
                .failure()
                .message())
        .isEqualTo("The program exited with code 3. Its standard error began: abc");
    assertThat(run(PRINT.formatted(2) + "unreachable").failure().message())
        .endsWith("and its standard error began: abc.");
    assertThat(
            run(("loop >"
                        + PRINT
                        + "local.get 0 i32.const 1 i32.add local.tee 0 i32.const 1000 i32.ne br_if"
                        + " 0 end i32.const 1 call $proc_exit")
                    .formatted(2))
                .failure()
                .subject())
        .hasSize(Limits.STANDARD_ERROR_BYTES);
    assertThat(run(("loop >" + PRINT + "br 0 end").formatted(1)).failure().subject())
        .isEqualTo("it printed more than 512 KiB");
  }

  @Test
  void argvHasTheNameAndTheArguments() {
    deploy(
        "f",
        TestModule.command(
                "i32.const 0 i32.const 4 call $args_sizes_get drop i32.const 8 i32.const 20 call"
                    + " $args_get drop i32.const 0 i32.const 28 call $result")
            .bytes());
    assertThat(call("f(\"é\",\"ab\")").value().hex())
        .isEqualTo(
            "03000000"
                + "08000000"
                + "14000000"
                + "16000000"
                + "19000000"
                + "6600"
                + "c3a900"
                + "616200");
    assertThat(call("f(\"a\0b\")").failure().subject()).contains("zero byte");
  }

  @Test
  void thereAreNoFilesVariablesOrInput() {
    String errors =
        "i32.const 0 i32.const 3 i32.const 32 call $fd_prestat_get i32.store8 0 0 i32.const 1"
            + " i32.const 3 i32.const 0 i32.const 0 i32.const 0 i32.const 0 i64.const 0 i64.const 0"
            + " i32.const 0 i32.const 32 call $path_open i32.store8 0 0 i32.const 2 i32.const 0"
            + " i32.const 0 i32.const 32 call $sock_accept i32.store8 0 0 i32.const 3 i32.const 0"
            + " i32.const 32 i32.const 1 i32.const 4 call $fd_read i32.store8 0 0 i32.const 8"
            + " i32.const 12 call $environ_sizes_get drop i32.const 0 i32.const 16 call $result";
    assertThat(run(errors).value().hex()).isEqualTo("08083a00" + "00".repeat(12));
  }

  @Test
  void theClockBeginsAtTheBlocksTimeAndASleepTakesNone() {
    ByteBuffer times =
        ByteBuffer.wrap(
                run("i32.const 0 i64.const 0 i32.const 0 call $clock_time_get drop i32.const 124"
                        + " i64.const 3600000000000 i64.store 0 0 i32.const 100 i32.const 200"
                        + " i32.const 1 i32.const 240 call $poll_oneoff drop i32.const 0 i64.const"
                        + " 0 i32.const 8 call $clock_time_get drop i32.const 0 i32.const 16 call"
                        + " $result")
                    .value()
                    .toArray())
            .order(ByteOrder.LITTLE_ENDIAN);
    long block = chain.time.toEpochMilli() * 1_000_000;
    assertThat(times.getLong() - block).isBetween(1L, 1_000L);
    assertThat(times.getLong() - block - Duration.ofHours(1).toNanos()).isBetween(1L, 1_000L);
  }

  /** TestChain runs every block twice, so they are the same for one call. */
  @Test
  void randomBytesDifferFromCallToCall() {
    deploy(
        "f",
        TestModule.command(
                "i32.const 0 i32.const 50 call $random_get drop i32.const 0 i32.const 51 call"
                    + " $result")
            .bytes());
    Envelope envelope =
        chain.envelope(ADMIN, TestChain.command("f()", "f()"), TestChain.command("f()"));
    chain.block(envelope.encode());
    List<Bytes> drawn =
        Stream.concat(chain.outcomes(envelope).stream(), Stream.of(call("f()")))
            .flatMap(outcome -> outcome.values().stream())
            .toList();
    assertThat(drawn).hasSize(4).doesNotHaveDuplicates().allMatch(bytes -> bytes.at(50) == 0);
  }

  @Test
  void javasMathIsStrictMath() {
    Bytes bits =
        run("i32.const 0 f64.const "
                + Double.doubleToLongBits(2)
                + " f64.const "
                + Double.doubleToLongBits(0.3)
                + " call $pow call $sin f64.store 0 0 i32.const 0 i32.const 8 call $result")
            .value();
    assertThat(ByteBuffer.wrap(bits.toArray()).order(ByteOrder.LITTLE_ENDIAN).getDouble())
        .isEqualTo(StrictMath.sin(StrictMath.pow(2, 0.3)));
  }

  @ParameterizedTest
  @CsvSource({
    "'', 100, a/b=1 a/c=22 a/d/e=333",
    "'', 25, a/b=1 a/c=22",
    "a/b, 100, a/c=22 a/d/e=333",
    "a/d/e, 100, ''",
    "z, 100, a/b=1 a/c=22 a/d/e=333",
    "z/z, 100, ''",
    "a/c, 15, needs 16"
  })
  void aScanGivesTheWholeEntriesThatFit(String after, int room, String expected) {
    chain.tell("a=0", "a/c=22", "a/d/e=333", "a/gone=4", "b/a=5");
    deploy(
        "f",
        TestModule.command(
                "i32.const 96 i32.const 0 i32.const 1 i32.const 1 i32.const "
                    + after.length()
                    + " i32.const 100 i32.const "
                    + room
                    + " call $scan i32.store 0 0 i32.const 96 i32.const 104 call $result")
            .data("a" + after)
            .bytes());
    Outcome outcome =
        chain.run(
            ADMIN,
            TestChain.command(
                Language.statement("a/b=1"),
                new Statement.Delete(KeyPath.parse("a/gone"), false),
                Language.statement("f()")));
    ByteBuffer out = ByteBuffer.wrap(outcome.value().toArray()).order(ByteOrder.LITTLE_ENDIAN);
    int size = out.getInt();
    List<String> entries = new ArrayList<>();
    while (size <= room && out.position() < 4 + size) {
      byte[] key = new byte[out.getInt()];
      byte[] value = new byte[out.getInt()];
      out.get(key).get(value);
      entries.add(Bytes.of(key).text() + "=" + Bytes.of(value).text());
    }
    assertThat(size > room ? "needs " + size : String.join(" ", entries)).isEqualTo(expected);
  }

  @Test
  void aCallPaysForCompilingOnlyIfTheKeptModulesHadNoRoomForIt() {
    IntFunction<Bytes> module =
        i -> TestModule.command("").pages(8).data(i + "x".repeat(500_000)).bytes();
    int fit =
        (int)
            (Limits.KEPT_LOAD_FUEL
                / (Metered.of(module.apply(10), Sandbox.TRANSACTION).loadFuel()
                    + 32L * module.apply(10).size()));
    IntStream.rangeClosed(0, fit).forEach(i -> deploy("f" + i, module.apply(10 + i)));
    assertThat(call("f0()").fuel()).isLessThan(Limits.BLOCK_FUEL / 1_000);
    assertThat(call("f" + fit + "()").fuel()).isGreaterThan(1_000_000);
    KeptPrograms kept = new KeptPrograms();
    kept.follow(chain.state);
    assertThat(kept.count()).isEqualTo(fit);

    deploy("alias", module.apply(10));
    Stream.of("f0", "f1")
        .forEach(name -> chain.tell(ADMIN, TestChain.command(new Statement.RemoveFunction(name))));
    kept.follow(chain.state);
    assertThat(kept.count()).isEqualTo(fit - 1);
    deploy("f" + fit, module.apply(10 + fit));
    assertThat(Stream.of("alias()", "f" + fit + "()").map(text -> call(text).fuel()))
        .allMatch(fuel -> fuel < Limits.BLOCK_FUEL / 1_000);
  }

  @Test
  void theLargestDeploymentHasItsBlockToItself() {
    Command deploy =
        Command.of(new Statement.Deploy("f", TestModule.command("").bytes()))
            .withFuel(Limits.TRANSACTION_FUEL);
    assertThat(
            chain.block(
                chain.envelope(ADMIN, deploy).encode(),
                chain.envelope(ADMIN, TestChain.command("a=1")).encode()))
        .map(TxResult::code)
        .containsExactly(0, Code.BLOCK_FULL.number());
  }

  private void deploy(String name, Bytes module) {
    assertThat(
            chain.tell(
                ADMIN,
                Command.of(new Statement.Deploy(name, module)).withFuel(Limits.TRANSACTION_FUEL)))
        .isEqualTo(Hash.of(module).toString());
  }

  private Outcome call(String text) {
    return chain.run(ADMIN, TestChain.command(text).withFuel(Limits.TRANSACTION_FUEL));
  }

  private Outcome run(String code) {
    deploy("f", TestModule.command(code).data(TEXT).bytes());
    return call("f()");
  }
}
