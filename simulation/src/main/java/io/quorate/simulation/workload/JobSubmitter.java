package io.quorate.simulation.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.client.Job;
import io.quorate.client.JobRequest;
import io.quorate.client.Quorate;
import io.quorate.client.QuorateException;
import io.quorate.machine.wasm.Emitter;
import io.quorate.machine.wasm.HostCall;
import io.quorate.machine.wasm.Signature;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.tx.Failure;
import io.quorate.simulation.runtime.SimulatedProcess;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import run.endive.wasm.types.OpCode;

/**
 * One program that submits jobs which read a counter, and checks their results as it would a
 * read's.
 */
public record JobSubmitter(
    Quorate quorate, Ledger ledger, SimulatedProcess process, RandomGenerator random) {
  /**
   * Counts down from 10,000 for each byte of its second argument, and gives its first as its
   * result.
   *
   * <p>On the simulator's time, a byte then takes about 20 ms.
   */
  public static final Bytes ECHO =
      Emitter.module()
          .section(
              1,
              Stream.of(
                      HostCall.ARG.signature(),
                      HostCall.RESULT.signature(),
                      new Signature(Bytes.EMPTY, Bytes.EMPTY))
                  .map(Signature::encode)
                  .toList())
          .section(2, List.of(HostCall.ARG.entry(0), HostCall.RESULT.entry(1)))
          .section(3, List.of(new Emitter().unsigned(2).bytes()))
          .section(5, List.of(new Emitter().unsigned(0, 1).bytes()))
          .section(7, List.of(new Emitter().sized(Bytes.utf8("run")).unsigned(0, 2).bytes()))
          .section(
              10,
              List.of(
                  new Emitter()
                      .sized(
                          new Emitter()
                              .unsigned(1, 1, Signature.I32)
                              .i32(1)
                              .i32(0)
                              .i32(0)
                              .op(OpCode.CALL, 0)
                              .i32(10_000)
                              .op(OpCode.I32_MUL)
                              .op(OpCode.LOCAL_SET, 0)
                              .op(OpCode.LOOP, 0x40)
                              .op(OpCode.LOCAL_GET, 0)
                              .i32(1)
                              .op(OpCode.I32_SUB)
                              .op(OpCode.LOCAL_TEE, 0)
                              .op(OpCode.BR_IF, 0)
                              .op(OpCode.END)
                              .i32(0)
                              .i32(0)
                              .i32(0)
                              .i32(65_536)
                              .op(OpCode.CALL, 0)
                              .op(OpCode.CALL, 1)
                              .op(OpCode.END)
                              .bytes())
                      .bytes()))
          .bytes();

  private static final long LONGEST_PAUSE_SECONDS = 30;

  /** A result of this size does not go with the votes. */
  private static final String LARGE = "x".repeat(2_000);

  public void run(BooleanSupplier goesOn) {
    while (!process
        .deadline(Duration.ofSeconds(random.nextLong(1, LONGEST_PAUSE_SECONDS)))
        .await(() -> !goesOn.getAsBoolean())) {
      try {
        submit();
      } catch (QuorateException | InputException e) {
        // A chain that is still on rules 1 refuses it before it is sent.
        process.log((e.getMessage() + "\n").getBytes(UTF_8));
      }
    }
  }

  private void submit() {
    Register register = ledger.registers.get(random.nextInt(ledger.registers.size()));
    boolean reads = random.nextInt(4) > 0;
    long floor = register.floor();
    String id =
        quorate.submitJob(
            JobRequest.of(
                    "echo("
                        + (reads ? register.counter() : "\"" + LARGE + "\"")
                        + ",\""
                        + "x".repeat(random.nextInt(1, 300))
                        + "\")")
                .out(register.result()));
    boolean cancels = random.nextInt(10) == 0;
    Consumer<Job> check =
        job -> {
          if (job.status() != Job.Status.DONE) {
            // A job may find its argument locked, if a commit between shards ended earlier in the
            // block that submitted it.
            Violation.unless(
                (cancels && job.status() == Job.Status.CANCELLED)
                    || job.failure().filter(Failure::isPassing).isPresent(),
                "No job lost: %s",
                job);
          } else if (reads) {
            register.observe(Ledger.number(job.result()), floor);
          } else {
            Violation.unless(
                job.result().equals(Optional.of(Bytes.utf8(LARGE))), "No lie accepted: %s", job);
          }
        };
    ledger.jobs.put(id, check);
    if (cancels) {
      quorate.cancelJob(id);
    } else if (random.nextBoolean()) {
      check.accept(quorate.awaitJob(id, Duration.ofSeconds(20)));
    }
  }
}
