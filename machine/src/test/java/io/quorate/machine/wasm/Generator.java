package io.quorate.machine.wasm;

import static java.util.stream.Collectors.joining;

import io.quorate.protocol.Bytes;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import run.endive.wasm.types.OpCode;

/**
 * Makes a well-typed program from a seed, which ends by giving its first 512 bytes of memory as its
 * result.
 */
final class Generator {
  private static final String LOCALS = "iIfFiIfF";
  private static final int FUNCTIONS = 4;
  private static final long[] EDGES = {
    0,
    1,
    -1,
    2,
    31,
    32,
    63,
    64,
    255,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    Long.MAX_VALUE,
    Long.MIN_VALUE,
    Long.MIN_VALUE + 0x401,
    0x7fa00001,
    0xffc00000L,
    0x7f800000,
    0x4f7fc000,
    0x7ff0000000000001L,
    0xfff8000000000000L,
    0x43f0000000000000L
  };
  private static final List<OpCode> NUMERIC =
      Stream.of(OpCode.values())
          .filter(
              op ->
                  (op.opcode() >= 0x45 && op.opcode() <= 0xc4)
                      || (op.opcode() >= 0xfc00 && op.opcode() <= 0xfc07))
          .toList();

  private final Random random;
  private final String types;
  private int function;

  /** Without floats, the program means the same to any runtime, metered or not. */
  Generator(long seed, boolean floats) {
    random = new Random(seed);
    types = floats ? "iIfF" : "iI";
  }

  /** Run repeats its calls, so that the JIT gets to them. */
  Bytes module(int rounds) {
    TestModule module =
        TestModule.running(
            "loop > "
                + IntStream.rangeClosed(1, FUNCTIONS)
                    .mapToObj(
                        f ->
                            "i32.const "
                                + 8 * f
                                + " local.get 0 local.get 2 call f"
                                + f
                                + " local.get 2 i64.add local.tee 2 i64.store 0 0 ")
                    .collect(joining())
                + "local.get 0 i32.const 1 i32.add local.tee 0 i32.const "
                + rounds
                + " i32.lt_u br_if 0 end i32.const 0 i32.const 512 call $result");
    for (function = 1; function <= FUNCTIONS; function++) {
      module.function(
          "iI>I",
          LOCALS.substring(2) + "iiii",
          "block > " + statements(3, 1) + " end " + value('I', 3));
    }
    return module.bytes();
  }

  /** The nearest labels, so many, take no value, and are no loops. */
  private String statements(int depth, int labels) {
    return Stream.generate(() -> statement(depth, labels))
        .limit(1 + random.nextInt(4))
        .collect(joining(" "));
  }

  private String statement(int depth, int labels) {
    char type = anyType();
    int counter = LOCALS.length() + depth;
    return switch (random.nextInt(depth == 0 ? 9 : 13)) {
      case 0, 1, 2 -> value(type, 3) + " local.set " + local(type);
      case 3, 4, 5 -> address() + " " + value(type, 3) + " " + access(type, "STORE");
      case 6 ->
          value('i', 2)
              + (random.nextBoolean() ? " global.set 0" : " br_if " + random.nextInt(labels));
      case 7 ->
          address()
              + " "
              + address()
              + " "
              + address()
              + (random.nextBoolean() ? " memory.fill 0" : " memory.copy 0 0");
      case 8 ->
          switch (random.nextInt(8)) {
            case 0 -> value('i', 1) + " " + value('I', 2) + " return";
            case 1 -> value(type, 1) + " br " + random.nextInt(labels);
            case 2, 3 ->
                value('i', 2)
                    + " i32.const 3 i32.and br_table 2 "
                    + random.ints(3, 0, labels).mapToObj(Integer::toString).collect(joining(" "));
            default -> value(type, 2) + " drop";
          };
      case 9 -> "block > " + statements(depth - 1, labels + 1) + " end";
      case 10, 11 ->
          value('i', 3)
              + " if > "
              + statements(depth - 1, labels + 1)
              + (random.nextBoolean() ? " else " + statements(depth - 1, labels + 1) : "")
              + " end";
      default ->
          "i32.const 3 local.set "
              + counter
              + " loop > block > "
              + statements(depth - 1, 1)
              + " end local.get "
              + counter
              + " i32.const 1 i32.sub local.tee "
              + counter
              + " br_if 0 end";
    };
  }

  private String value(char type, int depth) {
    return switch (depth == 0 ? random.nextInt(2) : random.nextInt(14)) {
      case 0 ->
          name(type).toLowerCase(Locale.ROOT)
              + ".const "
              + (random.nextBoolean() ? EDGES[random.nextInt(EDGES.length)] : random.nextLong());
      case 1 -> "local.get " + local(type);
      case 2 -> address() + " " + access(type, "LOAD");
      case 3 ->
          value(type, depth - 1)
              + " "
              + value(type, depth - 1)
              + " "
              + value('i', depth - 1)
              + " select";
      case 4 ->
          value('i', depth - 1)
              + " if >"
              + type
              + " "
              + value(type, depth - 1)
              + " else "
              + value(type, depth - 1)
              + " end";
      case 5 ->
          "block >"
              + type
              + " "
              + value(anyType(), 0)
              + " "
              + value(type, depth - 1)
              + " "
              + value('i', depth - 1)
              + " br_if 0 br 0 end";
      case 6 ->
          type == 'i'
              ? "global.get 0"
              : type != 'I' || function == 1
                  ? numeric(type, depth)
                  : value('i', 0)
                      + " "
                      + value('I', 0)
                      + (random.nextBoolean() ? " call f1" : " i32.const 1 call_indirect f1 0");
      default -> numeric(type, depth);
    };
  }

  /**
   * Reads an instruction's types from its name. Those that can trap are mostly left out, or few
   * programs would get far.
   */
  private String numeric(char type, int depth) {
    while (true) {
      OpCode op = NUMERIC.get(random.nextInt(NUMERIC.size()));
      String name = op.name();
      char own = letter(name.substring(0, 3));
      char operand =
          name.matches(".+_[IF](32|64).*")
              ? letter(name.replaceFirst(".+_([IF](32|64)).*", "$1"))
              : own;
      char result = op.opcode() <= 0x66 ? 'i' : own;
      if (result == type
          && types.indexOf(operand) >= 0
          && (!name.matches("I.._(DIV|REM|TRUNC_F).*") || random.nextInt(12) == 0)) {
        return Stream.generate(() -> value(operand, depth - 1))
                .limit(Opcodes.takes(op))
                .collect(joining(" "))
            + " "
            + name;
      }
    }
  }

  private String access(char type, String kind) {
    List<OpCode> fitting =
        Stream.of(OpCode.values())
            .filter(op -> Opcodes.isAccess(op) && op.name().startsWith(name(type) + "_" + kind))
            .toList();
    return fitting.get(random.nextInt(fitting.size()))
        + " 0 "
        + (random.nextInt(200) == 0 ? 65_534 : random.nextInt(200));
  }

  private String address() {
    return value('i', 1) + " i32.const 255 i32.and";
  }

  private int local(char type) {
    return LOCALS.indexOf(type) + 4 * random.nextInt(2);
  }

  private char anyType() {
    return types.charAt(random.nextInt(types.length()));
  }

  private static String name(char type) {
    return List.of("I32", "I64", "F32", "F64").get(LOCALS.indexOf(type));
  }

  private static char letter(String name) {
    return LOCALS.charAt(List.of("I32", "I64", "F32", "F64").indexOf(name));
  }
}
