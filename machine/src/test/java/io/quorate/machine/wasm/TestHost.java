package io.quorate.machine.wasm;

import io.quorate.protocol.Bytes;

/** A host that only counts fuel and takes a result. */
final class TestHost implements HostFunctions {
  private static final class Spent extends RuntimeException {}

  /** The result in hex, a trap's kind or SPENT, and the fuel used. */
  record Ending(String what, long fuel) {}

  private long left;
  private int answer;
  private Bytes result = Bytes.EMPTY;

  static Ending run(Program program, long fuel) {
    return run(program, fuel, 0);
  }

  /** Takes what every other host call is to return. */
  static Ending run(Program program, long fuel, int answer) {
    TestHost host = new TestHost();
    host.answer = answer;
    host.left = fuel;
    try {
      program.run(host);
      return new Ending(host.result.hex(), fuel - host.left);
    } catch (Trap trap) {
      return new Ending(trap.kind.name(), fuel - host.left);
    } catch (Spent spent) {
      return new Ending("SPENT", fuel);
    }
  }

  @Override
  public long fuelLeft() {
    return left;
  }

  @Override
  public void charge(long fuel) {
    if (fuel > left) {
      throw new Spent();
    }
    left -= fuel;
  }

  @Override
  public long answer(HostImport call, long[] arguments, Guest memory) {
    if (call == HostCall.RESULT) {
      result = memory.read(arguments[0], arguments[1]);
    }
    return answer;
  }
}
