package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.abci.Abci;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ReceiptWire;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs Jazzer on each parser, from real samples. A finding stays in the story's home. */
class FuzzIT {
  private static final Path SAMPLES = User.CHECKOUT.resolve(FuzzTargets.SAMPLES);

  static Stream<String> targets() {
    return Stream.of(
        "transaction", "expression", "proof", "receipt", "evidence", "frames", "module");
  }

  @Test
  void aShortRunFindsNothing() {
    fuzz(targets().toList(), "-runs=2000");
  }

  @ParameterizedTest
  @MethodSource("targets")
  @Tag("long")
  void aLongRunFindsNothing(String target) {
    fuzz(List.of(target), "-max_total_time=" + Integer.getInteger("seconds", 120));
  }

  @Test
  void aHugeFileIsRefusedUnderASmallHeap() throws IOException {
    User user = new User("fuzz-huge");
    Path huge = user.file("huge");
    try (RandomAccessFile sparse = new RandomAccessFile(huge.toFile(), "rw")) {
      sparse.setLength(4_000_000_000L);
    }
    user.variables.put("JAVA_TOOL_OPTIONS", "-Xmx32m");
    for (String command :
        List.of(
            "verify",
            "put a --file",
            "trust --node 127.0.0.1:" + FreePorts.base() + " --genesis",
            "genesis assemble --out \"$QUORATE_HOME/out\"")) {
      assertThat(user.shell("./quorate " + command + " '" + huge + "'").exits(2).line("BAD"))
          .contains("which is the limit");
    }
    Files.delete(huge);
  }

  private static void fuzz(List<String> targets, String length) {
    User user = new User("fuzz-" + (targets.size() == 1 ? targets.get(0) : "all"));
    for (String target : targets) {
      seeds(target)
          .map(Bytes.EMPTY.append(targets.indexOf(target))::append)
          .forEach(
              seed ->
                  Disk.write(user.file("corpus/" + Hash.of(seed)), seed.toByteString()::writeTo));
    }
    Output run =
        jazzer(
            user,
            targets,
            "-Xmx768m",
            length,
            "--instrumentation_includes=io.quorate.**",
            "--custom_hook_includes=io.quorate.**");
    System.out.println(
        targets
            + ": "
            + run.err()
                .lines()
                .filter(line -> line.matches("#[0-9]+\\s+DONE.*"))
                .findFirst()
                .orElseThrow());
    // Jazzer's instrumenter needs a large heap. What it kept must also pass without.
    jazzer(user, targets, "-Xmx48m", "-runs=0", "--hooks=false");
  }

  @CanIgnoreReturnValue
  private static Output jazzer(User user, List<String> targets, String heap, String... options) {
    String jazzer =
        Stream.of(System.getProperty("java.class.path").split(":"))
            .filter(jar -> jar.contains("jazzer"))
            .collect(joining(":"));
    return user.finish(
            Stream.concat(
                    Stream.of(
                        System.getProperty("java.home") + "/bin/java",
                        heap,
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=" + (Boolean.getBoolean("quorate.long") ? 4 : 1),
                        "-cp",
                        "cli/target/quorate.jar:acceptance/target/test-classes:" + jazzer,
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + FuzzTargets.class.getName(),
                        "--target_args="
                            + User.CHECKOUT.relativize(user.file("store" + heap))
                            + " "
                            + String.join(" ", targets),
                        "--reproducer_path=" + user.home.folder(),
                        "-artifact_prefix=" + user.home.folder() + "/",
                        "-seed=" + Long.getLong("seed", 1),
                        "-timeout=60",
                        user.file("corpus").toString()),
                    Stream.of(options))
                .toList())
        .ok();
  }

  private static Stream<Bytes> seeds(String target) {
    List<Bytes> transactions =
        Replay.blocks(SAMPLES).stream()
            .flatMap(block -> Json.list(block, "txs", tx -> Json.base64Value(tx, "txs")).stream())
            .toList();
    return switch (target) {
      case "transaction" -> transactions.stream();
      case "expression" ->
          Stream.of(
                  "a/b=sum(\"1\", factorial(\"20\"), increment(c)) ### x",
                  "hiersum(/)",
                  "del -r a",
                  "a>=5",
                  "absent(a)")
              .map(Bytes::utf8);
      case "proof" ->
          Stream.of("listing", "values")
              .flatMap(
                  name ->
                      Messages.parse(
                          ReceiptWire.Receipt.parser(),
                          evidence("receipts/" + name + ".json"),
                          "receipt")
                          .getPagesList()
                          .stream())
              .map(Bytes::of);
      case "receipt" ->
          Disk.names(SAMPLES.resolve("receipts"), "").stream()
              .flatMap(
                  name ->
                      Stream.of(
                          evidence("receipts/" + name),
                          Bytes.of(Disk.read(SAMPLES.resolve("receipts/" + name), 100_000))));
      case "module" ->
          Stream.of("greet", "transfer", "primes")
              .map(FunctionsStories::example)
              .map(file -> Bytes.of(Disk.read(file, 100_000)));
      case "evidence" -> Stream.of(evidence("disputes/recovery/verdict.json"));
      default ->
          Stream.concat(
                  transactions.stream()
                      .map(
                          bytes ->
                              Abci.Request.newBuilder()
                                  .setCheckTx(
                                      Abci.CheckTx.newBuilder().setTx(bytes.toByteString()))),
                  Stream.of(
                          QueryProtocol.PATH,
                          QueryProtocol.CLAIM_PATH,
                          QueryProtocol.HANDOVERS_PATH,
                          "a/b")
                      .map(
                          path ->
                              Abci.Request.newBuilder()
                                  .setQuery(
                                      Abci.Query.newBuilder()
                                          .setPath(Bytes.utf8(path).toByteString())
                                          .setData(
                                              QueryWire.Query.newBuilder()
                                                  .setHeight(0)
                                                  .addAllRanges(FuzzTargets.RANGES.encode())
                                                  .build()
                                                  .toByteString()))))
              .map(request -> new ByteWriter().sized(Bytes.of(request.build())).toBytes());
    };
  }

  private static Bytes evidence(String sample) {
    return JsonFile.read(SAMPLES.resolve(sample), "sample", json -> Json.base64(json, "evidence"));
  }
}
