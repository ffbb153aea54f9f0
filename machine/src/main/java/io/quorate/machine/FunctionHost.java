package io.quorate.machine;

import static java.util.Objects.requireNonNullElseGet;

import io.quorate.machine.wasm.Guest;
import io.quorate.machine.wasm.HostCall;
import io.quorate.machine.wasm.HostFunctions;
import io.quorate.machine.wasm.HostImport;
import io.quorate.machine.wasm.Program;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.machine.wasm.Trap;
import io.quorate.machine.wasm.Wasi;
import io.quorate.machine.wasm.WasiCall;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Fuel;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one call of a user function can see and do. */
final class FunctionHost implements HostFunctions {
  /**
   * What a function is told of its call.
   *
   * @param signer null for plain text
   * @param seed from which its random bytes follow
   */
  record Call(
      String name, List<Bytes> arguments, @Nullable PublicKey signer, Block block, Hash seed) {}

  /** The two lengths before each entry of a scan. */
  private static final int ENTRY_HEAD = 2 * Integer.BYTES;

  private final List<Bytes> arguments;
  private final KeyTree tree;
  private final Meter meter;
  private final @Nullable Bytes caller;
  private final Block block;
  private final Sandbox sandbox;
  private final Wasi wasi;
  private @Nullable Bytes result;

  private FunctionHost(Call call, KeyTree tree, Meter meter, Sandbox sandbox) {
    this.arguments = call.arguments();
    this.tree = tree;
    this.meter = meter;
    this.caller = call.signer() == null ? null : Bytes.utf8(call.signer().toString());
    this.block = call.block();
    this.sandbox = sandbox;
    this.wasi =
        new Wasi(
            Stream.concat(Stream.of(Bytes.utf8(call.name())), arguments.stream()).toList(),
            block.time(),
            call.seed(),
            this);
  }

  /** Returns the result that the program gave, or else what it printed. */
  static Bytes run(Program program, Call call, KeyTree tree, Meter meter) {
    FunctionHost host = new FunctionHost(call, tree, meter, program.sandbox());
    try {
      program.run(host);
    } catch (Wasi.Exit exit) {
      if (exit.code != 0) {
        throw new CommandFailure(Code.EXITED, host.standardError(), exit.code);
      }
    } catch (Trap trap) {
      String printed = host.standardError();
      throw misuse(
          trap.words(program.sandbox())
              + (printed.isEmpty() ? "" : ", and its standard error began: " + printed));
    }
    return requireNonNullElseGet(host.result, host.wasi::standardOutput);
  }

  private String standardError() {
    return brief(wasi.standardError(), Limits.STANDARD_ERROR_BYTES);
  }

  @Override
  public long fuelLeft() {
    return meter.left();
  }

  @Override
  public void charge(long fuel) {
    meter.charge(fuel);
  }

  @Override
  public long answer(HostImport call, long[] given, Guest memory) {
    if (sandbox == Sandbox.JOB && (call == HostCall.PUT || call == HostCall.DEL)) {
      throw misuse("a job cannot write keys, and only its result can be stored");
    }
    return call instanceof WasiCall system
        ? wasi.answer(system, given, memory)
        : answer((HostCall) call, given, memory);
  }

  private long answer(HostCall call, long[] given, Guest memory) {
    return switch (call) {
      case ARG_COUNT -> arguments.size();
      case ARG ->
          memory.write(
              Integer.compareUnsigned((int) given[0], arguments.size()) < 0
                  ? arguments.get((int) given[0])
                  : null,
              given[1],
              given[2]);
      case RESULT -> {
        result = value(memory.read(given[0], given[1]));
        yield 0;
      }
      case FAIL -> throw failure(memory.read(given[0], given[1]));
      case GET -> memory.write(tree.get(path(memory.read(given[0], given[1]))), given[2], given[3]);
      case PUT -> {
        KeyPath key = path(memory.read(given[0], given[1]));
        if (key.isRoot()) {
          throw misuse("it wrote to the root, which cannot have a value");
        }
        tree.put(key, value(memory.read(given[2], given[3])));
        yield 0;
      }
      case DEL -> tree.delete(path(memory.read(given[0], given[1])), false);
      case LIST ->
          memory.write(
              nextName(path(memory.read(given[0], given[1])), memory.read(given[2], given[3])),
              given[4],
              given[5]);
      case SCAN ->
          scan(
              path(memory.read(given[0], given[1])),
              memory.read(given[2], given[3]),
              given[4],
              Integer.toUnsignedLong((int) given[5]),
              memory);
      case CALLER -> memory.write(caller, given[0], given[1]);
      case HEIGHT -> block.height();
      case TIME -> block.time().toEpochMilli();
      case ABORT -> throw failure(abortMessage(memory, given[0]));
    };
  }

  /**
   * Writes as many whole entries as fit, and returns their size. If not even the first fits, it
   * returns the size of that.
   */
  private long scan(KeyPath parent, Bytes after, long address, long room, Guest memory) {
    charge(4L * Fuel.STEP);
    ByteWriter entries = new ByteWriter();
    AtomicLong needed = new AtomicLong();
    tree.scan(
        parent,
        after.isEmpty() ? null : path(after),
        (path, size, value) -> {
          charge(Fuel.STEP);
          Bytes key = Bytes.utf8(path.toString());
          needed.set((long) ENTRY_HEAD + key.size() + size);
          boolean fits = needed.get() <= room - entries.size();
          if (fits) {
            entries
                .u32(Integer.reverseBytes(key.size()))
                .u32(Integer.reverseBytes(size))
                .raw(key)
                .raw(value.get());
          }
          return fits && entries.size() < Limits.PAGE_BYTES;
        });
    return entries.size() == 0 ? needed.get() : memory.write(entries.toBytes(), address, room);
  }

  private @Nullable Bytes nextName(KeyPath parent, Bytes after) {
    KeyPath previous =
        after.isEmpty()
            ? null
            : path(Bytes.utf8(parent.isRoot() ? "" : parent + "/").append(after));
    if (previous != null && !Bytes.utf8(previous.name()).equals(after)) {
      throw misuse("it listed from a name with a slash in it");
    }
    KeyPath next = tree.nextChild(parent, previous);
    return next == null ? null : Bytes.utf8(next.name());
  }

  private KeyPath path(Bytes key) {
    charge(key.size());
    try {
      if (key.isUtf8()) {
        return KeyPath.parse(key.text());
      }
    } catch (InputException e) {
      // Its words are free to change, so they stay out of the outcome.
    }
    throw misuse("it named a key that is not valid: " + brief(key, Limits.FUNCTION_MESSAGE_BYTES));
  }

  private static Bytes value(Bytes value) {
    if (value.size() > Limits.VALUE_BYTES) {
      throw misuse("it gave a value of more than " + Limits.VALUE_BYTES / 1_024 + " KiB");
    }
    return value;
  }

  /** AssemblyScript keeps a string as UTF-16, behind its length in bytes. */
  private static Bytes abortMessage(Guest memory, long address) {
    if (address == 0) {
      return Bytes.utf8("abort");
    }
    int length =
        ByteBuffer.wrap(memory.read(address - 4, 4).toArray())
            .order(ByteOrder.LITTLE_ENDIAN)
            .getInt();
    return Bytes.utf8(
        ByteBuffer.wrap(
                memory.read(address, Math.min(length, 2 * Limits.FUNCTION_MESSAGE_BYTES)).toArray())
            .order(ByteOrder.LITTLE_ENDIAN)
            .asCharBuffer()
            .toString());
  }

  private static CommandFailure failure(Bytes message) {
    return new CommandFailure(Code.FUNCTION_FAILED, brief(message, Limits.FUNCTION_MESSAGE_BYTES));
  }

  private static CommandFailure misuse(String words) {
    return new CommandFailure(Code.TRAPPED, words);
  }

  /**
   * Cuts text between two characters. Other bytes become hex, as decoders differ in what they put
   * for them.
   */
  private static String brief(Bytes text, int most) {
    int end = Math.min(text.size(), most);
    while (end > 0 && end < text.size() && (text.at(end) & 0xc0) == 0x80) {
      end--;
    }
    Bytes kept = text.slice(0, end);
    return kept.isUtf8() ? kept.text() : "0x" + kept.hex();
  }
}
