package io.quorate.simulation.workload;

import io.quorate.client.Txn;
import io.quorate.client.WriteResult;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** One transaction on some registers, which may also move an amount from the first to the last. */
final class Write {
  private final List<Register> registers;
  private final String name;
  private final Txn txn;

  Write(Ledger ledger, List<Register> registers, long amount) {
    this.registers = registers;
    this.name = ledger.newName();
    Txn steps = Txn.create();
    for (Register register : registers) {
      steps = register.begin(name, steps);
    }
    String from = registers.get(0).balance();
    String to = registers.get(registers.size() - 1).balance();
    this.txn =
        amount == 0
            ? steps
            : steps
                .compute(from, "sum(" + from + ",\"" + -amount + "\")")
                .compute(to, "sum(" + to + ",\"" + amount + "\")");
  }

  String name() {
    return name;
  }

  Txn txn() {
    return txn;
  }

  void acknowledge(WriteResult result) {
    IntStream.range(0, registers.size())
        .forEach(
            i ->
                registers
                    .get(i)
                    .acknowledge(name, Ledger.number(Optional.of(result.values().get(2 * i)))));
  }

  void refuse() {
    registers.forEach(register -> register.refuse(name));
  }
}
