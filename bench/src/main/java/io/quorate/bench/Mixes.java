package io.quorate.bench;

import static java.util.stream.Collectors.joining;

import io.quorate.machine.wasm.Emitter;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.proxy.files.Disk;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The slowest uses of fuel that we know. Each makes a different module from each number, so that
 * none is ever cached.
 */
final class Mixes {
  /** Past the size from which a JVM compiles a method only when told to. */
  private static final int LONG_BODY = 2_500;

  private static final String KEY = "i32.const 0 i32.const 3 ";

  /** Calls of kept modules: at most so many of them, each with these arguments. */
  record Kept(IntFunction<Bytes> module, int most, String arguments) {}

  private Mixes() {}

  static Map<String, Kept> kept() {
    TestModule cold =
        TestModule.running(
            IntStream.rangeClosed(1, 980).mapToObj(i -> "call f" + i).collect(joining(" ")));
    IntStream.range(0, 980).forEach(i -> cold.function(">", "", ""));
    Map<String, Kept> mixes = new LinkedHashMap<>();
    mixes.put(
        "kept: nothing",
        new Kept(distinct(TestModule.running("").pages(0)), Integer.MAX_VALUE, "()"));
    mixes.put(
        "kept: imports",
        new Kept(distinct(TestModule.command("").pages(0)), Integer.MAX_VALUE, "()"));
    mixes.put("kept: cold functions", new Kept(distinct(cold.pages(0)), Integer.MAX_VALUE, "()"));
    mixes.put("kept: pages", new Kept(distinct(TestModule.running("").pages(256)), 1, "()"));
    mixes.put(
        "kept: growing",
        new Kept(
            distinct(TestModule.running("i32.const 1 memory.grow 0 drop").pages(127)), 1, "()"));
    mixes.put(
        "kept: data",
        new Kept(
            distinct(TestModule.running("").pages(8).data("x".repeat(500_000))),
            Integer.MAX_VALUE,
            "()"));
    mixes.put(
        "kept: Rust",
        new Kept(
            number -> Bytes.of(Disk.read(ProgramRows.module("transfer"), Limits.FUNCTION_BYTES)),
            1,
            "(\"{\\\"from\\\":\\\"a\\\",\\\"to\\\":\\\"b\\\",\\\"amount\\\":1}\")"));
    return mixes;
  }

  static Map<String, IntFunction<Bytes>> all() {
    Map<String, TestModule> mixes = new LinkedHashMap<>();
    mixes.put("locals", looping("local.get 2 local.set 3 local.get 0 local.set 1 "));
    mixes.put(
        "far locals",
        new TestModule()
            .function(
                ">",
                "I".repeat(999),
                "loop > " + "local.get 900 local.set 901 ".repeat(LONG_BODY) + "br 0 end"));
    mixes.put("adding", looping("local.get 0 local.get 1 i32.add local.set 0 "));
    mixes.put("bit counts", chain("i32.const 1", "i32.clz i32.ctz "));
    mixes.put("comparing", chain("i32.const 1", "i32.const 1 i32.ge_u "));
    mixes.put("dividing", looping("i64.const -1 i64.const 3 i64.rem_u drop "));
    mixes.put("rounding", chain("f64.const 4612811918334230528", "f64.trunc f64.nearest "));
    mixes.put(
        "converting",
        chain("f64.const 4890909195324358657", "i64.trunc_sat_f64_u f64.convert_i64_s f64.abs "));
    mixes.put("subnormals", chain("f64.const 5", "f64.const 4607182418800017409 f64.mul "));
    mixes.put("globals", looping("global.get 0 global.set 0 "));
    mixes.put("memory size", looping("memory.size 0 drop "));
    mixes.put("branches", looping("local.get 0 br_if 0 ", 1_500));
    mixes.put("calls", looping("call f1 ").function(">", "", ""));
    mixes.put("indirect calls", looping("i32.const 1 call_indirect f1 0 ").function(">", "", ""));
    mixes.put(
        "stores across pages", looping("i32.const 65535 local.get 2 i64.store 0 0 ").pages(2));
    mixes.put("misses in 1 MiB", chase(16));
    mixes.put("misses in 16 MiB", chase(256));
    mixes.put(
        "subnormal sums",
        chain(
            "f64.const 4503599627370497",
            "f64.const 4503599627370496 f64.sub f64.const 4503599627370496 f64.add "));
    mixes.put("subnormal roots", looping("f64.const 5 f64.sqrt drop "));
    mixes.put(
        "short copies",
        looping("i32.const 65535 i32.const 65534 i32.const 3 memory.copy 0 0 ", 700).pages(2));
    mixes.put(
        "long fills",
        looping("i32.const 0 i32.const 1 i32.const 16777216 memory.fill 0 ", 1).pages(256));
    mixes.put("host: height", looping("call $height drop "));
    mixes.put("host: get", looping(KEY + "i32.const 8 i32.const 8 call $get drop ", 1).data("a/b"));
    mixes.put(
        "host: put",
        looping(
                "i32.const 2 local.get 0 i32.const 1 i32.add local.tee 0 i32.const 40503 i32.mul"
                    + " i32.const 252645135 i32.and i32.const 1094795585 i32.add i32.store 0 0"
                    + " i32.const 0 i32.const 6 "
                    + KEY
                    + "call $put ",
                1)
            .data("a/b"));
    mixes.put(
        "host: long integers",
        looping(KEY + "i32.const 3 i32.const 4096 call $put ", 1).data("a/b" + "7".repeat(4_096)));
    mixes.put("host: results", looping("i32.const 0 i32.const 500000 call $result ", 1).pages(8));
    mixes.put("host: random bytes", system("i32.const 0 i32.const 65536 call $random_get drop"));
    mixes.put(
        "host: standard error",
        system("i32.const 2 i32.const 0 i32.const 1024 i32.const 9000 call $fd_write drop"));
    mixes.put(
        "host: sleeps",
        system(
            "i32.const 0 i32.const 60000 i32.const 1024 i32.const 61000 call $poll_oneoff drop"));
    mixes.put("host: arguments", system("i32.const 0 i32.const 8 call $args_get drop"));
    mixes.put("host: tangents", system("f64.const 9094988921128908188 call $tan drop"));
    mixes.put(
        "host: scans",
        system(
                "i32.const 0 i32.const 1 i32.const 0 i32.const 0 i32.const 8 i32.const 100 call"
                    + " $scan drop")
            .data("k"));
    mixes.put(
        "loading: for jobs",
        TestModule.running("i32.const 0 " + "memory.grow 0 ".repeat(35_000) + "drop")
            .function(">", "", "loop > end ".repeat(100_000))
            .pages(300));
    mixes.put("loading: nothing", TestModule.running(""));
    mixes.put("loading: pages", TestModule.running("").pages(256));
    mixes.put("loading: functions", many(980, "", ""));
    mixes.put(
        "loading: straight code", many(3, "", "i32.const 1 " + "i32.clz ".repeat(20_000) + "drop"));
    mixes.put(
        "loading: loads", many(3, "", "i32.const 1 " + "i32.load 0 0 ".repeat(7_000) + "drop"));
    mixes.put("loading: loops", many(2, "", "loop > end ".repeat(1_700)));
    mixes.put(
        "loading: nesting",
        many(
            2,
            "",
            "loop > ".repeat(990) + "i32.const 0 br_if 900 end ".repeat(80) + "end ".repeat(910)));
    mixes.put("loading: locals", many(1, "I".repeat(999), "i32.const 0 if > end ".repeat(1_000)));
    mixes.put(
        "loading: operands",
        many(
            1,
            "",
            "i64.const 0 ".repeat(990)
                + "i32.const 0 if > end ".repeat(1_000)
                + "drop ".repeat(990)));
    mixes.put("loading: constants", constants());
    mixes.put("loading: types", types());
    Map<String, IntFunction<Bytes>> distinct = new LinkedHashMap<>();
    mixes.forEach((name, module) -> distinct.put(name, distinct(module)));
    return distinct;
  }

  private static IntFunction<Bytes> distinct(TestModule module) {
    return number ->
        new Emitter()
            .raw(module.bytes())
            .unsigned(0)
            .sized(new Emitter().unsigned(0, number).bytes())
            .bytes();
  }

  private static TestModule system(String body) {
    return TestModule.command("loop > " + body + " br 0 end");
  }

  private static TestModule looping(String body) {
    return looping(body, LONG_BODY);
  }

  private static TestModule looping(String body, int times) {
    return TestModule.running("loop > " + body.repeat(times) + "br 0 end");
  }

  private static TestModule chain(String first, String link) {
    return looping(first + " " + link.repeat(LONG_BODY) + "drop ", 1);
  }

  /** Links all of memory's cache lines into one random cycle, and follows it. */
  private static TestModule chase(int pages) {
    return TestModule.running(
            "loop > local.get 0 local.get 0 i32.const 1664525 i32.mul i32.const 790592 i32.add"
                + " i32.const "
                + ((pages << 16) - 64)
                + " i32.and local.tee 0 i32.store 0 0 local.get 0 br_if 0 end"
                + " loop > local.get 0 "
                + "i32.load 0 0 ".repeat(LONG_BODY)
                + "local.set 0 br 0 end")
        .pages(pages)
        .mostPages(pages);
  }

  private static TestModule many(int functions, String locals, String code) {
    TestModule module = TestModule.running("");
    IntStream.range(0, functions).forEach(i -> module.function(">", locals, code));
    return module;
  }

  private static TestModule constants() {
    TestModule module = TestModule.running("");
    IntStream.range(0, 2)
        .forEach(
            f ->
                module.function(
                    ">",
                    "",
                    IntStream.range(9_900 * f, 9_900 * f + 9_900)
                        .mapToObj(i -> "i64.const " + i + " drop")
                        .collect(joining(" "))));
    return module;
  }

  private static TestModule types() {
    TestModule module = TestModule.running("");
    IntStream.range(0, 230)
        .forEach(
            i ->
                module.function(
                    "iIfF".substring(i / 60, i / 60 + 1).repeat(40 + i % 60) + ">", "", ""));
    return module;
  }
}
