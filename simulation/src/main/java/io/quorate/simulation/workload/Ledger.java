package io.quorate.simulation.workload;

import io.quorate.client.Job;
import io.quorate.client.Quorate;
import io.quorate.client.Txn;
import io.quorate.client.View;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The registers of a run. Each also has a balance, and transfers between them keep the total. */
public final class Ledger {
  private static final int REGISTERS = 4;
  private static final long OPENING_BALANCE = 1_000;

  final List<Register> registers =
      IntStream.range(0, REGISTERS).mapToObj(number -> new Register("r" + number)).toList();

  /** What checks each job that was submitted, once that has ended. */
  final Map<String, Consumer<Job>> jobs = new LinkedHashMap<>();

  private long names;
  private long answers;

  public void open(Quorate client) {
    client.write(Txn.create().deploy("echo", JobSubmitter.ECHO));
    registers.forEach(
        register ->
            client.write(
                Txn.create()
                    .put(register.counter(), "0")
                    .put(register.balance(), Long.toString(OPENING_BALANCE))));
  }

  /** Returns the top-level directory of each register. */
  public List<KeyPath> directories() {
    return registers.stream()
        .map(register -> KeyPath.parse(register.counter()).directory())
        .toList();
  }

  /** Returns how many operations have ended with a verified answer. */
  public long answers() {
    return answers;
  }

  void countAnswer() {
    answers++;
  }

  String newName() {
    return "w" + ++names;
  }

  /** Reads every count and balance together. */
  void readAll(Supplier<View> state) {
    List<Long> floors = registers.stream().map(Register::floor).toList();
    List<Long> values =
        state
            .get()
            .getAll(
                Stream.concat(
                        registers.stream().map(Register::counter),
                        registers.stream().map(Register::balance))
                    .toList())
            .stream()
            .map(Ledger::number)
            .toList();
    IntStream.range(0, REGISTERS)
        .forEach(i -> registers.get(i).observe(values.get(i), floors.get(i)));
    long total = values.stream().skip(REGISTERS).mapToLong(Long::longValue).sum();
    Violation.unless(
        total == REGISTERS * OPENING_BALANCE,
        "Totals across shards: the balances are %s.",
        values.subList(REGISTERS, values.size()));
  }

  /** Checks the final state, once no write is under way. */
  public void audit(Quorate client) {
    readAll(client::read);
    registers.forEach(register -> register.audit(client.read()));
    jobs.forEach(
        (id, check) ->
            check.accept(
                client
                    .job(id)
                    .orElseThrow(() -> new Violation("No job lost: there is no %s.", id))));
  }

  /** Makes one write that touches every register, and so every shard that has one. */
  public void writeEverywhere(Quorate client) {
    Write write = new Write(this, registers, 0);
    write.acknowledge(client.write(write.txn()));
  }

  static long number(Optional<Bytes> value) {
    return Long.parseLong(
        value
            .map(Bytes::text)
            .filter(text -> text.matches("-?[0-9]{1,18}"))
            .orElseThrow(
                () -> new Violation("No lie accepted: a register was read as %s.", value)));
  }
}
