package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Limits;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * A supplier ledger from a spreadsheet: imported, queried, corrected, and audited by a stranger.
 */
class LedgerStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("ledger");
  private static final User USER = CLUSTER.user;
  private static final User AUDITOR = new User("ledger-auditor");
  private static final int ROWS = 20_000;
  private static final String HEADER = "Shipment,Date,Supplier,Amount,Note";

  @BeforeAll
  static void start() {
    CLUSTER.up();
    USER.variables.put("QUORATE_TIMEOUT", "60s");
  }

  @Test
  void itIsImportedQueriedCorrectedAndAudited() throws IOException {
    String rows =
        IntStream.rangeClosed(1, ROWS)
            .mapToObj(LedgerStories::row)
            .collect(joining("\n", HEADER + "\n", "\n"));
    Path sheet =
        Files.writeString(
            USER.file("ledger.csv"), "\ufeffShipments 2026\r\n\r\n" + rows.replace("\n", "\r\n"));
    Path repeated = Files.writeString(USER.file("repeated.csv"), rows + row(7));
    assertThat(USER.run("import", sheet, "--under", "ledger").exits(2).line("BAD"))
        .contains("--key-column");
    assertThat(
            USER.run("import", repeated, "--key-column", "Shipment", "--under", "ledger")
                .exits(2)
                .line("BAD"))
        .contains("Nothing was written. Line 20002: The key ledger/S000007 is on line 8 too");
    USER.run("ls", "ledger").exits(3);
    assertThat(
            USER.run("import", sheet, "--key-column", "shipment", "--under", "ledger")
                .ok()
                .line("ROWS"))
        .isEqualTo("20000");

    assertThat(USER.run("ls", "ledger", "--count", "--raw").ok().out()).isEqualTo("20000");
    assertThat(
            USER.run("ls", "ledger", "--from", "S0001", "--to", "S0002", "--count")
                .ok()
                .line("COUNT"))
        .isEqualTo("100");
    assertThat(USER.run("ls", "ledger", "--reverse", "--limit", 2).ok().line("RESULT"))
        .isEqualTo("S020000 S019999");
    assertThat(USER.run("get", "ledger/S000017", "--field", "Amount").ok().line("RESULT"))
        .isEqualTo("0017.50");
    assertThat(USER.run("get", "ledger/S000017", "--field", "amount").exits(3).line("BAD"))
        .contains("It has: Shipment, Date");

    Instant before = pause();
    String corrected = "{\"Shipment\":\"S000017\",\"Amount\":\"71.50\"}";
    USER.run("txn", "--then-put", "ledger/S000017", corrected, "--then", "del ledger/S000018").ok();
    Instant after = pause();
    USER.run("put", "ledger/S020001", "{}").ok();

    assertThat(
            USER.run("get", "ledger/S000017", "--field", "Amount", "--at", before, "--raw")
                .ok()
                .out())
        .isEqualTo("0017.50");
    assertThat(
            USER.run("get", "ledger/S000017", "--field", "Amount", "--at", after, "--raw")
                .ok()
                .out())
        .isEqualTo("71.50");
    assertThat(
            USER.run("diff", "ledger", "--from", before)
                .ok()
                .out()
                .lines()
                .map(line -> line.replaceFirst(" \\{.*", "")))
        .containsSequence(
            "CHANGED: ledger/S000017", "WAS:", "REMOVED: ledger/S000018", "ADDED: ledger/S020001");
    USER.run("export", USER.file("back.csv"), "--table", "--prefix", "ledger", "--at", before).ok();
    assertThat(USER.file("back.csv")).hasContent(rows);

    assertThat(audit(Set.of(17), "get", "ledger/S000017", "--at", before))
        .contains("The last state at or before " + before, "0017.50");
    assertThat(audit(Set.of(), "get", "ledger/S000018")).contains("had no value");
    assertThat(audit(Set.of(), "ls", "ledger", "--from", "S01", "--limit", 20))
        .contains("its first 20 child(ren) (from the name \"S01\" on)");
    assertThat(audit(Set.of(), "ls", "ledger", "--count")).contains("exactly 20000 child(ren)");
    assertThat(
            audit(
                Set.of(19_999, 20_000),
                "ls",
                "ledger",
                "--reverse",
                "--limit",
                2,
                "--values",
                "--at",
                before))
        .contains("its last 2");
    assertThat(audit(Set.of(17), "history", "ledger/S000017"))
        .contains(
            "exactly the 2 change(s) in all",
            "the key " + CLUSTER.admin().publicKey() + " set \"ledger/S000017\"",
            "71.50");
    assertThat(audit(Set.of(), "history", "-r", "ledger", "--since", before, "--until", after))
        .contains("exactly the 2 change(s) from " + before + " on", "deleted \"ledger/S000018\"")
        .doesNotContain("S020001");

    JsonNode imported =
        USER.run("history", "ledger/S012345", "--json").ok().json().at("/changes/0");
    assertThat(
            USER.run("result", imported.path("id").asText(), "--receipt", USER.file("batch.json"))
                .exits(2)
                .line("BAD"))
        .contains("quorate history KEY --since " + imported.path("height"));
    assertThat(
            audit(
                Set.of(12_345),
                "history",
                "ledger/S012345",
                "--since",
                imported.path("height"),
                "--until",
                imported.path("height")))
        .contains("exactly the 1 change(s)");
    assertThat(Files.size(USER.file("audit.json"))).isLessThan(5_000);
  }

  @Test
  void aTimeNamesOneStateOrIsRefused() {
    Instant start = pause();
    USER.run("put", "clock=1").ok();
    Instant between = pause();
    USER.run("put", "clock=2").ok();
    Instant written =
        Json.time(USER.run("history", "clock", "--json").ok().json().at("/changes/0"), "time");

    USER.run("get", "clock", "--at", start).exits(3);
    Map.of(
            between.atOffset(ZoneOffset.ofHours(-7)),
            "1",
            written.minusMillis(1),
            "1",
            written,
            "2",
            pause(),
            "2")
        .forEach(
            (time, value) ->
                assertThat(USER.run("get", "clock", "--at", time).ok().line("RESULT"))
                    .as("%s", time)
                    .isEqualTo(value));
    assertThat(
            USER.run("history", "clock", "--since", written, "--json").ok().json().path("changes"))
        .hasSize(1);
    USER.run("history", "clock", "--since", written.plusMillis(1)).exits(3);
    USER.run("history", "clock", "--since", 3, "--until", 2).exits(2);
    Stream.of("20260630", "2999-01-01T00:00Z")
        .forEach(since -> USER.run("history", "clock", "--since", since).exits(2));
    Map.of(
            "2026-06-30",
            "2026-06-30T23:59:59.999Z",
            "2026-06-30T12:00",
            "no time zone",
            "30/06/2026",
            "A time is written like",
            "2026-02-30T12:00Z",
            "A time is written like",
            "2001-01-01 00:00+0100",
            "There is no state at",
            "2999-01-01T00:00Z",
            "has not come yet")
        .forEach(
            (time, cause) ->
                assertThat(USER.run("get", "clock", "--at", time).exits(2).line("BAD"))
                    .contains(cause));
  }

  @Test
  void aCallsReceiptListsWhatItsFunctionsWrote() throws IOException {
    Files.write(USER.file("stamp.wasm"), TestModule.putting("stamps/1", "paid").toArray());
    USER.run("fn", "deploy", "stamp", USER.file("stamp.wasm")).ok();

    assertThat(audit(Set.of(), "run", "stamp()", "--lend", "stamps"))
        .contains("Through a function, it set \"stamps/1\" to \"paid\".", "changed no other key");
    assertThat(
            audit(
                Set.of(), "txn", "--then", "stamp()", "--then", "del stamps/1", "--lend", "stamps"))
        .contains("Through a function, it deleted \"stamps/1\".");
  }

  @Test
  void aSubtreeThatIsTooLargeForOneTransactionIsDeletedInSeveral() {
    // Long keys cost more fuel, so that fewer make the point.
    String folder = "big/" + ("d".repeat(240) + "/").repeat(4);
    Disk.write(
        USER.file("big.csv"),
        IntStream.range(0, 16_000)
            .mapToObj(i -> i + ",1\n")
            .collect(joining("", "key,value\n", "")));
    USER.run("import", USER.file("big.csv"), "--under", folder).ok();
    USER.run("put", "big=own").ok();
    USER.run("del", "-r", "big", "--fuel", Limits.TRANSACTION_FUEL).exits(1);

    Output deleted = USER.run("del", "-r", "big").ok();

    assertThat(deleted.line("INFO")).isEqualTo("16001");
    assertThat(deleted.line("NOTE")).contains("not atomic");
    USER.run("ls", "big").exits(3);
  }

  /**
   * Returns what a stranger is told of a command's receipt, which must show the notes of exactly
   * these rows.
   */
  private static String audit(Set<Integer> rows, Object... command) {
    Path file = USER.file("audit.json");
    assertThat(
            USER.run(Stream.concat(Stream.of(command), Stream.of("--receipt", file)).toArray())
                .line("RECEIPT"))
        .isEqualTo(file.toString());
    JsonNode receipt = JsonFile.readEvidence(file, "receipt");
    String all = receipt + Json.base64(receipt, "evidence").text();
    assertThat(
            Pattern.compile("note ([0-9]+)")
                .matcher(all)
                .results()
                .map(found -> Integer.valueOf(found.group(1)))
                .collect(toSet()))
        .isEqualTo(rows);
    assertThat(
            Pattern.compile("S0[0-9]{5}").matcher(all).results().map(MatchResult::group).distinct())
        .hasSizeLessThan(25);
    return AUDITOR.run("verify", file, "--genesis", CLUSTER.cluster.genesis()).ok().out();
  }

  /** Returns a time that lies between the writes before it and those after. */
  private static Instant pause() {
    Testbed.sleep(Duration.ofMillis(20));
    Instant now = Testbed.now().truncatedTo(ChronoUnit.MILLIS);
    Testbed.sleep(Duration.ofMillis(20));
    return now;
  }

  private static String row(int number) {
    return String.format(
        Locale.ROOT,
        "S%06d,2026-%02d-01,\"Müller, \"\"%d\"\"\",%04d.50,note %d",
        number,
        1 + number / 2_000,
        number % 7,
        number,
        number);
  }
}
