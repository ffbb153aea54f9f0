package io.quorate.machine.wasm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/**
 * WASI for one run, with nothing in it that could differ between nodes. There are arguments, an
 * empty input and two outputs, and no files, sockets or variables.
 */
public final class Wasi {
  private static final int SUCCESS = 0;
  private static final int BAD_DESCRIPTOR = 8;
  private static final int INVALID = 28;
  private static final int NOT_SUPPORTED = 58;
  private static final int NOT_SEEKABLE = 70;

  private static final int INPUT = 0;

  private static final int ERROR = 2;

  /**
   * The rights to read, to set flags and to write. Without that to seek, libc takes a stream for a
   * pipe.
   */
  private static final long STREAM_RIGHTS = 1 << 1 | 1 << 3 | 1 << 6;

  private static final int CLOCKS = 4;
  private static final int SUBSCRIPTION_BYTES = 48;
  private static final int EVENT_BYTES = 32;
  private static final int MOST_VECTORS = 1_024;

  /** The end of a run by {@code proc_exit}. */
  public static final class Exit extends RuntimeException {
    public final long code;

    Exit(long code) {
      super(null, null, false, false);
      this.code = code;
    }
  }

  private final List<Bytes> argv;
  private final long began;
  private final Hash seed;
  private final HostFunctions host;
  private final long fuelAtStart;
  private final ByteWriter output = new ByteWriter();
  private final ByteWriter error = new ByteWriter();
  private long slept;
  private long draws;

  /**
   * Takes the program's name and its arguments as {@code argv}.
   *
   * @param time what the clock shows at first. It gains a nanosecond for each unit of fuel, and a
   *     sleep sets it forward
   * @param seed from which the random bytes follow
   */
  public Wasi(List<Bytes> argv, Instant time, Hash seed, HostFunctions host) {
    this.argv = argv;
    this.began = time.toEpochMilli() * 1_000_000;
    this.seed = seed;
    this.host = host;
    this.fuelAtStart = host.fuelLeft();
  }

  public Bytes standardOutput() {
    return output.toBytes();
  }

  /** Returns the start of standard error, with one byte more if there was more. */
  public Bytes standardError() {
    return error.toBytes();
  }

  /** Returns the call's error number. */
  public int answer(WasiCall call, long[] given, Guest memory) {
    return switch (call) {
      case ARGS_SIZES_GET -> sizes(argv, given, memory);
      case ARGS_GET -> arguments(given[0], given[1], memory);
      case ENVIRON_SIZES_GET -> sizes(List.of(), given, memory);
      case ENVIRON_GET, SCHED_YIELD -> SUCCESS;
      case CLOCK_RES_GET -> tell(given[0], 1, given[1], memory);
      case CLOCK_TIME_GET -> tell(given[0], now((int) given[0]), given[2], memory);
      case POLL_ONEOFF -> poll(given, memory);
      case RANDOM_GET -> random(given[0], given[1], memory);
      case PROC_EXIT -> throw new Exit(Integer.toUnsignedLong((int) given[0]));
      case PROC_RAISE -> NOT_SUPPORTED;
      default ->
          Integer.compareUnsigned((int) given[0], ERROR) > 0
              ? BAD_DESCRIPTOR
              : onStream(call, given, memory);
    };
  }

  private int onStream(WasiCall call, long[] given, Guest memory) {
    int stream = (int) given[0];
    return switch (call) {
      case FD_WRITE -> stream == INPUT ? BAD_DESCRIPTOR : write(stream, given, memory);
      case FD_READ -> stream == INPUT ? store(record(4), given[3], memory) : BAD_DESCRIPTOR;
      case FD_FDSTAT_GET -> store(record(24).putLong(8, STREAM_RIGHTS), given[1], memory);
      case FD_FILESTAT_GET -> store(record(64), given[1], memory);
      case FD_CLOSE, FD_SYNC, FD_DATASYNC, FD_FDSTAT_SET_FLAGS -> SUCCESS;
      case FD_SEEK, FD_TELL, FD_PREAD, FD_PWRITE -> NOT_SEEKABLE;
      case FD_PRESTAT_GET, FD_PRESTAT_DIR_NAME -> BAD_DESCRIPTOR;
      default -> NOT_SUPPORTED;
    };
  }

  private int sizes(List<Bytes> texts, long[] given, Guest memory) {
    host.charge(texts.size());
    store(record(4).putInt(texts.size()), given[0], memory);
    return store(
        record(4).putInt(texts.stream().mapToInt(text -> text.size() + 1).sum()), given[1], memory);
  }

  /**
   * A program would take a zero byte for the end of its argument, and compute on the part before
   * it.
   */
  private int arguments(long pointers, long texts, Guest memory) {
    long next = texts;
    for (int i = 0; i < argv.size(); i++) {
      Bytes text = argv.get(i);
      host.charge(Prices.HOST_CALL);
      store(record(4).putInt((int) next), pointers + 4L * i, memory);
      next += memory.write(text.append(0), next, text.size() + 1L);
      if (IntStream.range(0, text.size()).anyMatch(at -> text.at(at) == 0)) {
        throw new Trap(Trap.Kind.ZERO_IN_ARGUMENT);
      }
    }
    return SUCCESS;
  }

  private int write(int stream, long[] given, Guest memory) {
    if (Integer.compareUnsigned((int) given[2], MOST_VECTORS) > 0) {
      return INVALID;
    }
    ByteBuffer vectors = load(given[1], 8 * (int) given[2], memory);
    int written = 0;
    while (vectors.hasRemaining()) {
      host.charge(Prices.HOST_CALL);
      Bytes part = memory.read(vectors.getInt(), vectors.getInt());
      if (stream == ERROR) {
        error.raw(
            part.slice(0, Math.min(part.size(), Limits.STANDARD_ERROR_BYTES + 1 - error.size())));
      } else if (part.size() > Limits.VALUE_BYTES - output.size()) {
        throw new Trap(Trap.Kind.TOO_MUCH_OUTPUT);
      } else {
        output.raw(part);
      }
      written += part.size();
    }
    return store(record(4).putInt(written), given[3], memory);
  }

  /** The other clocks begin just above zero, which Go takes for a broken one. */
  private long now(int clock) {
    return (clock == 0 ? began : 1) + fuelAtStart - host.fuelLeft() + slept;
  }

  private static int tell(long clock, long nanoseconds, long address, Guest memory) {
    return Integer.compareUnsigned((int) clock, CLOCKS) < 0
        ? store(record(8).putLong(nanoseconds), address, memory)
        : INVALID;
  }

  /** Gives the first event that is due, at once. A stream is always ready. */
  private int poll(long[] given, Guest memory) {
    int count = (int) given[2];
    if (count < 1 || count > MOST_VECTORS) {
      return INVALID;
    }
    ByteBuffer subscriptions = load(given[0], SUBSCRIPTION_BYTES * count, memory);
    int first = 0;
    for (int at = 0; at < subscriptions.limit(); at += SUBSCRIPTION_BYTES) {
      first = delay(subscriptions, at) < delay(subscriptions, first) ? at : first;
    }
    slept += delay(subscriptions, first);
    store(
        record(EVENT_BYTES)
            .putLong(subscriptions.getLong(first))
            .put(10, subscriptions.get(first + 8)),
        given[1],
        memory);
    return store(record(4).putInt(1), given[3], memory);
  }

  private long delay(ByteBuffer subscriptions, int at) {
    boolean timer = subscriptions.get(at + 8) == 0;
    boolean absolute = (subscriptions.get(at + 40) & 1) != 0;
    long timeout = subscriptions.getLong(at + 24);
    return timer ? Math.max(0, timeout - (absolute ? now(subscriptions.getInt(at + 16)) : 0)) : 0;
  }

  private int random(long address, long length, Guest memory) {
    long size = Integer.toUnsignedLong((int) length);
    for (long done = 0; done < size; done += Hash.SIZE) {
      host.charge(Prices.RANDOM_BLOCK);
      var unused =
          memory.write(
              new ByteWriter().hash(seed).u64(draws++).digest().bytes(),
              address + done,
              size - done);
    }
    return SUCCESS;
  }

  private static ByteBuffer record(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static ByteBuffer load(long address, int size, Guest memory) {
    return ByteBuffer.wrap(memory.read(address, size).toArray()).order(ByteOrder.LITTLE_ENDIAN);
  }

  @CanIgnoreReturnValue
  private static int store(ByteBuffer record, long address, Guest memory) {
    var unused =
        memory.write(Bytes.of(ByteString.copyFrom(record.clear())), address, record.capacity());
    return SUCCESS;
  }
}
