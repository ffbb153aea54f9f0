package io.quorate.machine.wasm;

import io.quorate.protocol.Bytes;
import org.jspecify.annotations.Nullable;
import run.endive.runtime.Memory;

/** A running module's memory, as the host may touch it: within bounds, and for fuel. */
public final class Guest {
  private final Memory memory;
  private final HostFunctions host;

  Guest(Memory memory, HostFunctions host) {
    this.memory = memory;
    this.host = host;
  }

  public Bytes read(long address, long length) {
    pay(address, (int) length);
    return Bytes.of(memory.readBytes((int) address, (int) length));
  }

  /**
   * Writes as much of a value as there is room for, and returns its whole length, or -1 for null.
   */
  public int write(@Nullable Bytes value, long address, long room) {
    if (value == null) {
      return -1;
    }
    int length = (int) Math.min(value.size(), Integer.toUnsignedLong((int) room));
    pay(address, length);
    memory.write((int) address, value.slice(0, length).toArray());
    return value.size();
  }

  private void pay(long address, int length) {
    if ((int) address < 0
        || length < 0
        || (long) (int) address + length > Memory.bytes(memory.pages())) {
      throw new Trap(Trap.Kind.MEMORY);
    }
    host.charge(length / Prices.HOST_BYTES);
  }
}
