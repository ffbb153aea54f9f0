package io.quorate.machine.wasm;

import io.quorate.protocol.Limits;
import java.util.List;
import java.util.stream.Stream;

/** Where a module runs. That decides what it may import, and its limits. */
public enum Sandbox {
  /** In a transaction, for a module that was deployed under rules 1. It has no WASI. */
  FIRST_RULES,
  TRANSACTION,
  JOB;

  /** Returns one of two limits: that in a transaction, or that in a job. */
  int limit(int inTransaction, int inJob) {
    return this == JOB ? inJob : inTransaction;
  }

  int mostPages() {
    return limit(Limits.FUNCTION_PAGES, Limits.JOB_PAGES);
  }

  int depth() {
    return limit(Limits.FUNCTION_DEPTH, Limits.JOB_DEPTH);
  }

  long mostFuel() {
    return this == JOB ? Limits.JOB_FUEL : Limits.TRANSACTION_FUEL;
  }

  /** Returns how many of the {@link Gauge}'s bits count frames. The others count ticks. */
  int frameBits() {
    return limit(Integer.SIZE, 13);
  }

  /** Returns all that a module may import. */
  public List<HostImport> imports() {
    return this == FIRST_RULES
        ? Stream.<HostImport>of(HostCall.values()).filter(call -> call != HostCall.SCAN).toList()
        : Stream.<HostImport[]>of(HostCall.values(), WasiCall.values(), MathCall.values())
            .flatMap(Stream::of)
            .toList();
  }
}
