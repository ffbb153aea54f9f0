package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.client.ChangeRange;
import io.quorate.client.Quorate;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class BulkIT {
  @AutoClose private final TestCluster cluster = new TestCluster("bulk");
  private final User user = cluster.user;

  @Test
  void textStaysTextAndAFaultyFileWritesNothing() throws IOException {
    cluster.up("--nodes", 1, "--open");
    Path saved =
        Files.writeString(
            user.file("saved.csv"),
            String.join(
                "\r\n",
                "\ufeffPrices;",
                "",
                "Key;VALUE",
                "zip;007",
                "sum;=SUM(A1)",
                "call;sum(a,b)",
                "zip;\"0",
                "07\""));
    assertThat(user.run("import", saved, "--under", "sheet").ok().line("ROWS")).isEqualTo("4");
    user.run("export", user.file("sheet.csv"), "--prefix", "sheet").ok();
    assertThat(user.file("sheet.csv"))
        .content()
        .isEqualTo(
            """
            key,value,encoding
            "sheet/call","sum(a,b)",""
            "sheet/sum","'=SUM(A1)","escaped"
            "sheet/zip","0\r\n07",""
            """);

    Path faulty =
        Files.writeString(
            user.file("faulty.jsonl"),
            "{\"key\":\"early\",\"value\":1}\n{\"key\":\"a//b\",\"value\":2}\n");
    assertThat(user.run("import", faulty).exits(2).line("BAD"))
        .startsWith("Nothing was written. Line 2: ");
    user.run("get", "early").exits(3);
  }

  @Test
  void anInterruptedImportAndExportGoOnFromWhereTheyWere() throws IOException {
    cluster.up("--nodes", 1, "--open");
    Path rows = rows(20_000, 100);
    interruptImport();
    assertThat(Long.parseLong(user.run("import", rows).ok().line("RESUMED")))
        .isBetween(1L, 19_999L);
    try (Quorate client = cluster.client().connect()) {
      assertThat(client.read().history(ChangeRange.beneath("/")).changes().size())
          .as("no row was written twice")
          .isEqualTo(20_000);
    }

    Path back = user.file("back.jsonl");
    try (LyingNode node = new LyingNode(cluster.rpc(1))) {
      node.lie =
          call -> Files.exists(user.file("back.jsonl.partial.json")) ? Json.object() : call.pass();
      assertThat(user.run("export", back, "--node", node.address()).exit()).isIn(4, 5);
    }
    assertThat(back).doesNotExist();
    assertThat(user.run("export", back).ok().line("RESUMED")).isNotEmpty();
    assertThat(Files.mismatch(rows, back)).isEqualTo(-1);

    user.run("export", back, "--prefix", "typo").exits(2);
    assertThat(Files.mismatch(rows, back)).isEqualTo(-1);

    interruptImport();
    user.run("del", "rows/0000500").ok();
    assertThat(user.run("import", rows).ok().line("CHANGED")).isEqualTo("1");
    user.run("get", "rows/0000500").exits(3);
  }

  private void interruptImport() throws IOException {
    Process killed =
        user.spawn("./quorate import \"$QUORATE_HOME/rows.jsonl\"", user.file("import.log"));
    try {
      User.patiently()
          .pollInterval(Duration.ofMillis(10))
          .ignoreExceptions()
          .until(
              () ->
                  Disk.names(user.home.imports(), ".json").stream()
                      .anyMatch(
                          name ->
                              JsonFile.read(
                                      user.home.imports().resolve(name + ".json"),
                                      "checkpoint",
                                      json -> Json.number(json, "rows"))
                                  > 0));
    } finally {
      killed.destroyForcibly().onExit().join();
    }
  }

  @Test
  @Tag("long")
  void aMillionRowsComeBackEqualWithASmallHeap() throws IOException {
    cluster.up("--open");
    Path rows = rows(1_000_000, 20);
    user.variables.put("JAVA_TOOL_OPTIONS", "-Xmx256m");
    Instant began = Instant.now();
    assertThat(user.run("import", rows).ok().line("ROWS")).isEqualTo("1000000");
    Instant imported = Instant.now();
    user.run("export", user.file("back.jsonl")).ok();
    System.out.println(
        "Import took "
            + Duration.between(began, imported).toSeconds()
            + " s, and export "
            + Duration.between(imported, Instant.now()).toSeconds()
            + " s.");
    assertThat(Files.mismatch(rows, user.file("back.jsonl"))).isEqualTo(-1);
  }

  /** Writes rows in the form and the order in which an export gives them. */
  private Path rows(int count, int valueBytes) throws IOException {
    Stream<String> lines =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    String.format(
                        Locale.ROOT,
                        "{\"key\":\"rows/%07d\",\"value\":\"v%0" + (valueBytes - 1) + "d\"}",
                        i,
                        i));
    return Files.write(user.file("rows.jsonl"), lines.toList());
  }
}
