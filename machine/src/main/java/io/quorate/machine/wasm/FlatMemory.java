package io.quorate.machine.wasm;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import run.endive.runtime.GlobalInstance;
import run.endive.runtime.Instance;
import run.endive.runtime.Memory;
import run.endive.runtime.WasmRuntimeException;
import run.endive.wasm.types.ActiveDataSegment;
import run.endive.wasm.types.DataSegment;
import run.endive.wasm.types.MemoryLimits;
import run.endive.wasm.types.MutabilityType;
import run.endive.wasm.types.ValType;

/**
 * An instance's memory in one array, which the JIT reaches sooner than Endive's pages. The globals
 * lie beside it, because compiled code always has its memory at hand.
 */
@SuppressWarnings({"deprecation", "removal"}) // Endive's interfaces still demand those members.
final class FlatMemory implements Memory {
  static final VarHandle SHORTS = view(short[].class);
  static final VarHandle INTS = view(int[].class);
  static final VarHandle LONGS = view(long[].class);

  final long[] globals;

  /** It has room to grow, so that growing page by page does not copy all of it each time. */
  byte[] bytes;

  /** How many of the bytes the module has. */
  long size;

  private final MemoryLimits limits;
  private int globalsMade;

  FlatMemory(MemoryLimits limits, int globals) {
    this.limits = limits;
    this.globals = new long[globals];
    this.bytes = new byte[PAGE_SIZE * limits.initialPages()];
    this.size = bytes.length;
  }

  static WasmRuntimeException outOfBounds() {
    return new WasmRuntimeException("out of bounds memory access");
  }

  /** Returns the module's next global, for Endive's interpreter. */
  GlobalInstance nextGlobal(long first, ValType type, MutabilityType mutability) {
    int index = globalsMade++;
    globals[index] = first;
    return new GlobalInstance(first, 0, type, mutability) {
      @Override
      public long getValueLow() {
        return globals[index];
      }

      @Override
      public void setValue(long value) {
        globals[index] = value;
      }
    };
  }

  @Override
  public int pages() {
    return (int) (size / PAGE_SIZE);
  }

  @Override
  public int grow(int more) {
    int before = pages();
    if (more < 0 || more > maximumPages() - before) {
      return -1;
    }
    size = (long) PAGE_SIZE * (before + more);
    if (size > bytes.length) {
      bytes =
          Arrays.copyOf(
              bytes,
              (int) Math.min(Math.max(size, 2L * bytes.length), (long) PAGE_SIZE * maximumPages()));
    }
    return before;
  }

  @Override
  public int initialPages() {
    return limits.initialPages();
  }

  @Override
  public int maximumPages() {
    return limits.maximumPages();
  }

  /** Each segment has a constant place, as {@link Outline} has checked. */
  @Override
  public void initialize(Instance instance, DataSegment[] segments) {
    for (DataSegment segment : segments) {
      write(
          (int) ((ActiveDataSegment) segment).offsetInstructions().get(0).operand(0),
          segment.data());
    }
  }

  /** Endive asks for this only of a new memory. */
  @Override
  public void zero() {}

  @Override
  public void write(int address, byte[] data, int from, int count) {
    System.arraycopy(data, from, bytes, checked(address, count), count);
  }

  @Override
  public byte[] readBytes(int address, int count) {
    return Arrays.copyOfRange(bytes, checked(address, count), address + count);
  }

  @Override
  public void fill(byte value, int from, int to) {
    Arrays.fill(bytes, checked(from, to - from), to, value);
  }

  @Override
  public void copy(int to, int from, int count) {
    System.arraycopy(bytes, checked(from, count), bytes, checked(to, count), count);
  }

  @Override
  public byte read(int address) {
    return bytes[checked(address, 1)];
  }

  @Override
  public short readShort(int address) {
    return (short) SHORTS.get(bytes, checked(address, 2));
  }

  @Override
  public long readU16(int address) {
    return Short.toUnsignedLong(readShort(address));
  }

  @Override
  public int readInt(int address) {
    return (int) INTS.get(bytes, checked(address, 4));
  }

  @Override
  public long readLong(int address) {
    return (long) LONGS.get(bytes, checked(address, 8));
  }

  @Override
  public long readF32(int address) {
    return readInt(address);
  }

  @Override
  public long readF64(int address) {
    return readLong(address);
  }

  @Override
  public float readFloat(int address) {
    return Float.intBitsToFloat(readInt(address));
  }

  @Override
  public double readDouble(int address) {
    return Double.longBitsToDouble(readLong(address));
  }

  @Override
  public void writeByte(int address, byte value) {
    bytes[checked(address, 1)] = value;
  }

  @Override
  public void writeShort(int address, short value) {
    SHORTS.set(bytes, checked(address, 2), value);
  }

  @Override
  public void writeI32(int address, int value) {
    INTS.set(bytes, checked(address, 4), value);
  }

  @Override
  public void writeLong(int address, long value) {
    LONGS.set(bytes, checked(address, 8), value);
  }

  @Override
  public void writeF32(int address, float value) {
    writeI32(address, Float.floatToRawIntBits(value));
  }

  @Override
  public void writeF64(int address, double value) {
    writeLong(address, Double.doubleToRawLongBits(value));
  }

  @Override
  public boolean shared() {
    return false;
  }

  @Override
  public Object lock(int address) {
    throw refusedFeature();
  }

  @Override
  public int waitOn(int address, int expected, long timeout) {
    throw refusedFeature();
  }

  @Override
  public int waitOn(int address, long expected, long timeout) {
    throw refusedFeature();
  }

  @Override
  public int notify(int address, int threads) {
    throw refusedFeature();
  }

  @Override
  public void initPassiveSegment(int segment, int to, int from, int count) {
    throw refusedFeature();
  }

  @Override
  public void drop(int segment) {
    throw refusedFeature();
  }

  private int checked(int address, int count) {
    if (Integer.toUnsignedLong(address) + Integer.toUnsignedLong(count) > size) {
      throw outOfBounds();
    }
    return address;
  }

  private static UnsupportedOperationException refusedFeature() {
    return new UnsupportedOperationException(
        "No module with threads or passive segments gets this far.");
  }

  private static VarHandle view(Class<?> array) {
    return MethodHandles.byteArrayViewVarHandle(array, ByteOrder.LITTLE_ENDIAN);
  }
}
