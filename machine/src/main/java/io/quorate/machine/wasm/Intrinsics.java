package io.quorate.machine.wasm;

import run.endive.runtime.Memory;

/**
 * What compiled code calls in place of Endive's helpers of the same names. It is public for that
 * code alone.
 *
 * <p>No comparison here has a branch. The optimising compiler can merge two branches on one int,
 * and then take the wrong one when it falls back to the interpreter (JDK-8376400). That would give
 * a hot node another result than a cold one.
 */
@SuppressWarnings("IdentifierName")
public final class Intrinsics {
  private static final long UNSIGNED = 0xffff_ffffL;

  private Intrinsics() {}

  public static int I32_LT_S(int a, int b) {
    return (int) (((long) a - b) >>> 63);
  }

  public static int I32_GT_S(int a, int b) {
    return (int) (((long) b - a) >>> 63);
  }

  public static int I32_LE_S(int a, int b) {
    return (int) (((long) a - b - 1) >>> 63);
  }

  public static int I32_GE_S(int a, int b) {
    return (int) (((long) b - a - 1) >>> 63);
  }

  public static int I32_LT_U(int a, int b) {
    return (int) (((a & UNSIGNED) - (b & UNSIGNED)) >>> 63);
  }

  public static int I32_GT_U(int a, int b) {
    return (int) (((b & UNSIGNED) - (a & UNSIGNED)) >>> 63);
  }

  public static int I32_LE_U(int a, int b) {
    return (int) (((a & UNSIGNED) - (b & UNSIGNED) - 1) >>> 63);
  }

  public static int I32_GE_U(int a, int b) {
    return (int) (((b & UNSIGNED) - (a & UNSIGNED) - 1) >>> 63);
  }

  public static int I64_LT_S(long a, long b) {
    return (int) (((a & ~b) | (~(a ^ b) & (a - b))) >>> 63);
  }

  public static int I64_GT_S(long a, long b) {
    return I64_LT_S(b, a);
  }

  public static int I64_LE_S(long a, long b) {
    return I64_LT_S(b, a) ^ 1;
  }

  public static int I64_GE_S(long a, long b) {
    return I64_LT_S(a, b) ^ 1;
  }

  public static int I64_LT_U(long a, long b) {
    return (int) (((~a & b) | (~(a ^ b) & (a - b))) >>> 63);
  }

  public static int I64_GT_U(long a, long b) {
    return I64_LT_U(b, a);
  }

  public static int I64_LE_U(long a, long b) {
    return I64_LT_U(b, a) ^ 1;
  }

  public static int I64_GE_U(long a, long b) {
    return I64_LT_U(a, b) ^ 1;
  }

  public static long readGlobal(int index, Memory memory) {
    return ((FlatMemory) memory).globals[index];
  }

  public static void writeGlobal(long value, int index, Memory memory) {
    ((FlatMemory) memory).globals[index] = value;
  }

  public static void memoryCopy(int to, int from, int count, Memory memory) {
    ((FlatMemory) memory).copy(to, from, count);
  }

  public static byte memoryReadByte(int base, int offset, Memory memory) {
    return ((FlatMemory) memory).bytes[address(base, offset, 1, memory)];
  }

  public static short memoryReadShort(int base, int offset, Memory memory) {
    return (short)
        FlatMemory.SHORTS.get(((FlatMemory) memory).bytes, address(base, offset, 2, memory));
  }

  public static int memoryReadInt(int base, int offset, Memory memory) {
    return (int) FlatMemory.INTS.get(((FlatMemory) memory).bytes, address(base, offset, 4, memory));
  }

  public static long memoryReadLong(int base, int offset, Memory memory) {
    return (long)
        FlatMemory.LONGS.get(((FlatMemory) memory).bytes, address(base, offset, 8, memory));
  }

  public static float memoryReadFloat(int base, int offset, Memory memory) {
    return Float.intBitsToFloat(memoryReadInt(base, offset, memory));
  }

  public static double memoryReadDouble(int base, int offset, Memory memory) {
    return Double.longBitsToDouble(memoryReadLong(base, offset, memory));
  }

  public static void memoryWriteByte(int base, byte value, int offset, Memory memory) {
    ((FlatMemory) memory).bytes[address(base, offset, 1, memory)] = value;
  }

  public static void memoryWriteShort(int base, short value, int offset, Memory memory) {
    FlatMemory.SHORTS.set(((FlatMemory) memory).bytes, address(base, offset, 2, memory), value);
  }

  public static void memoryWriteInt(int base, int value, int offset, Memory memory) {
    FlatMemory.INTS.set(((FlatMemory) memory).bytes, address(base, offset, 4, memory), value);
  }

  public static void memoryWriteLong(int base, long value, int offset, Memory memory) {
    FlatMemory.LONGS.set(((FlatMemory) memory).bytes, address(base, offset, 8, memory), value);
  }

  public static void memoryWriteFloat(int base, float value, int offset, Memory memory) {
    memoryWriteInt(base, Float.floatToRawIntBits(value), offset, memory);
  }

  public static void memoryWriteDouble(int base, double value, int offset, Memory memory) {
    memoryWriteLong(base, Double.doubleToRawLongBits(value), offset, memory);
  }

  private static int address(int base, int offset, int width, Memory memory) {
    if ((base & UNSIGNED) + offset + width > ((FlatMemory) memory).size) {
      throw FlatMemory.outOfBounds();
    }
    return base + offset;
  }
}
