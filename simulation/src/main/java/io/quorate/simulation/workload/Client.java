package io.quorate.simulation.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.Quorate;
import io.quorate.client.QuorateException;
import io.quorate.client.Receipt;
import io.quorate.client.RejectedException;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.json.Json;
import io.quorate.simulation.runtime.SimulatedProcess;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * One program that uses the library at random until it is told to stop. Its process may be killed
 * at any point.
 */
public final class Client {
  private static final int MOST_TRIES = 6;

  private final Ledger ledger;
  private final Watcher watcher;
  private final Quorate quorate;
  private final SimulatedProcess process;
  private final RandomGenerator random;
  private final Duration meanPause;
  private final Consumer<Receipt> verifier;
  private final Queue<Runnable> laterRepeats = new ArrayDeque<>();

  /** Takes what checks a receipt offline. */
  public Client(
      Ledger ledger,
      Quorate quorate,
      SimulatedProcess process,
      RandomGenerator random,
      Duration meanPause,
      Consumer<Receipt> verifier) {
    this.ledger = ledger;
    this.quorate = quorate;
    this.process = process;
    this.random = random;
    this.meanPause = meanPause;
    this.verifier = verifier;
    this.watcher = new Watcher(quorate, any());
  }

  public void run(BooleanSupplier goesOn) {
    while (goesOn.getAsBoolean()) {
      // Operations that begin together share envelopes and read indexes.
      int together = random.nextInt(10) == 0 ? 4 : 1;
      Stream.generate(() -> process.async(() -> attempt(this::step)))
          .limit(together)
          .toList()
          .forEach(process::join);
      // Half of the operations follow at once, when a lagging node is most likely to be caught.
      process.sleep(
          random.nextBoolean()
              ? Duration.ZERO
              : Duration.ofMillis(random.nextLong(4 * meanPause.toMillis())));
    }
  }

  /** Reads one register after a pause. */
  public void readOnce() {
    process.sleep(meanPause);
    attempt(this::readOne);
  }

  @CanIgnoreReturnValue
  private boolean attempt(Runnable operation) {
    try {
      operation.run();
      ledger.countAnswer();
      return true;
    } catch (QuorateException e) {
      process.log((e.getMessage() + "\n").getBytes(UTF_8));
      return false;
    }
  }

  private void step() {
    switch (random.nextInt(13)) {
      case 0, 1, 2 -> readOne();
      case 3, 4 -> ledger.readAll(quorate::read);
      case 5 -> checkReceipt();
      case 6, 7, 8 -> writeOnce(newWrite());
      case 9 -> Optional.ofNullable(laterRepeats.poll()).orElse(this::readOne).run();
      case 10 -> watcher.catchUp();
      default -> writeUntilSettled(newWrite());
    }
  }

  private void readOne() {
    Register register = any();
    long floor = register.floor();
    register.observe(Ledger.number(quorate.get(register.counter())), floor);
  }

  private void checkReceipt() {
    Register register = any();
    long floor = register.floor();
    Receipt receipt = quorate.read().receipt(List.of(register.counter()));
    try {
      verifier.accept(receipt);
    } catch (VerificationFailedException e) {
      throw new Violation("Receipts: one that the client made does not verify. %s", e.getMessage());
    }
    register.observe(
        Json.parse(receipt.toString().getBytes(UTF_8)).findPath("value").asLong(-1), floor);
  }

  private Write newWrite() {
    Register first = any();
    Register second = any();
    return first == second || random.nextBoolean()
        ? new Write(ledger, List.of(first), 0)
        : new Write(ledger, List.of(first, second), random.nextLong(1, 50));
  }

  /** Every failure but an unknown outcome says that nothing was written. */
  private void writeOnce(Write write) {
    try {
      write.acknowledge(quorate.write(write.txn()));
    } catch (OutcomeUnknownException e) {
      laterRepeats.add(() -> settle(write, e.id()));
      throw e;
    } catch (QuorateException e) {
      write.refuse();
      throw e;
    }
  }

  private void settle(Write write, String id) {
    try {
      quorate.result(id).ifPresentOrElse(write::acknowledge, write::refuse);
    } catch (RejectedException e) {
      write.refuse();
    }
  }

  /** A request id makes it safe to repeat, at once or much later. */
  private void writeUntilSettled(Write write) {
    Runnable send = () -> write.acknowledge(quorate.write(write.txn().requestId(write.name())));
    laterRepeats.add(send);
    for (int tries = 1; ; tries++) {
      try {
        send.run();
        return;
      } catch (OutcomeUnknownException e) {
        if (tries == MOST_TRIES) {
          throw e;
        }
      }
    }
  }

  private Register any() {
    return ledger.registers.get(random.nextInt(ledger.registers.size()));
  }
}
