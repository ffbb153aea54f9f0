package io.quorate.judge;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.dispute.Suspicion;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The cases, the suspicions, and the alerts still to send, in SQLite. A change is on disk when its
 * method returns.
 */
final class Docket implements AutoCloseable {
  private static final int VERSION = 1;
  private static final int MOST_SUSPICIONS = 1_000;
  private static final String CASES =
      "SELECT id, status, opened_at, updated_at, length(evidence), summary FROM cases WHERE ";
  private static final List<String> SCHEMA =
      List.of(
          """
          CREATE TABLE cases (
            id INTEGER PRIMARY KEY, chain TEXT NOT NULL, height INTEGER NOT NULL, topic TEXT NOT NULL,
            kind TEXT NOT NULL, status TEXT NOT NULL, opened_at TEXT NOT NULL, updated_at TEXT NOT NULL,
            summary TEXT NOT NULL, evidence BLOB NOT NULL, UNIQUE (chain, height, topic))\
          """,
          "CREATE TABLE alerts (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL)",
          "PRAGMA user_version = " + VERSION);

  /** A message for the webhook. */
  record Alert(long id, String body) {}

  private interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Path file;
  private final java.sql.Connection connection;

  Docket(Path folder) {
    file = folder.resolve("docket.db");
    try {
      // The driver unpacks its library at each start, and a killed process leaves that behind.
      Disk.delete(folder.resolve("native"));
      System.setProperty(
          "org.sqlite.tmpdir", Disk.createFolder(folder.resolve("native")).toString());
      Disk.makePrivate(folder);
      var config = new org.sqlite.SQLiteConfig();
      config.setSynchronous(org.sqlite.SQLiteConfig.SynchronousMode.FULL);
      config.setLockingMode(org.sqlite.SQLiteConfig.LockingMode.EXCLUSIVE);
      connection = config.createConnection("jdbc:sqlite:" + file.toAbsolutePath().toUri());
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    } catch (IOException | SQLException e) {
      throw cannotOpen(e);
    }
    try {
      atomically(this::prepare);
    } catch (RuntimeException e) {
      close();
      throw e instanceof InputException ? e : cannotOpen(requireNonNullElse(e.getCause(), e));
    }
  }

  /** Runs several changes as one. */
  synchronized void atomically(Runnable changes) {
    execute("BEGIN EXCLUSIVE");
    try {
      changes.run();
      execute("COMMIT");
    } catch (RuntimeException e) {
      try {
        execute("ROLLBACK");
      } catch (RuntimeException alreadyUndone) {
        e.addSuppressed(alreadyUndone);
      }
      throw e;
    }
  }

  Optional<Case> find(long id) {
    return cases("id = ?", id).stream().findAny();
  }

  Optional<Case> find(String chain, long height, String topic) {
    return cases("chain = ? AND height = ? AND topic = ?", chain, height, topic).stream().findAny();
  }

  /** Returns the oldest case whose topic begins so, at any height. */
  Optional<Case> find(String chain, String topic) {
    return cases("chain = ? AND instr(topic, ?) = 1 ORDER BY id LIMIT 1", chain, topic).stream()
        .findAny();
  }

  /** Returns a page of cases, oldest first. A filter that is null lets all through. */
  List<Case> page(
      @Nullable String chain,
      @Nullable String kind,
      @Nullable String status,
      long after,
      long below) {
    return cases(
        "chain = ifnull(?, chain) AND kind = ifnull(?, kind) AND status = ifnull(?, status) AND id"
            + " > ? AND height < ? ORDER BY id LIMIT ?",
        chain,
        kind,
        status,
        after,
        below,
        JudgeClient.PAGE_CASES);
  }

  long openCases(VerdictKind kind) {
    return query(
            "SELECT count(*) FROM cases WHERE status = 'open' AND kind = ?",
            row -> row.getLong(1),
            kind.label())
        .get(0);
  }

  long alerts() {
    return query("SELECT count(*) FROM alerts", row -> row.getLong(1)).get(0);
  }

  synchronized VerdictFile verdict(long id) {
    return new VerdictFile(
        find(id).orElseThrow().summary(),
        query("SELECT evidence FROM cases WHERE id = ?", row -> Bytes.of(row.getBytes(1)), id)
            .get(0));
  }

  /** Opens the case, or replaces its verdict. */
  synchronized Case save(String topic, VerdictFile verdict, boolean open, Instant now) {
    JsonNode summary = verdict.summary();
    String chain = summary.path("chain").asText();
    long height = summary.path("height").asLong();
    execute(
        """
        INSERT INTO cases (chain, height, topic, kind, status, opened_at, updated_at, summary, evidence)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET kind = excluded.kind, status = excluded.status,
          updated_at = excluded.updated_at, summary = excluded.summary, evidence = excluded.evidence\
        """,
        chain,
        height,
        topic,
        summary.path("kind").asText(),
        open ? "open" : "closed",
        now.toString(),
        now.toString(),
        summary.toString(),
        verdict.evidence().toArray());
    return find(chain, height, topic).orElseThrow();
  }

  synchronized Case closeCase(long id, Instant now) {
    execute("UPDATE cases SET status = 'closed', updated_at = ? WHERE id = ?", now.toString(), id);
    return find(id).orElseThrow();
  }

  /** Counts a report. Anyone can make one, so only the newest are kept. */
  synchronized void suspect(Suspicion suspicion, Instant now) {
    atomically(
        () -> {
          execute(
              """
              INSERT INTO suspicions VALUES (?, ?, ?, 1, ?, ?, ?)
              ON CONFLICT DO UPDATE SET reports = reports + (envelope != excluded.envelope), envelope = excluded.envelope,
                altered_at = max(altered_at, excluded.altered_at), updated_at = excluded.updated_at\
              """,
              suspicion.chainId(),
              suspicion.node(),
              suspicion.reporter().toString(),
              suspicion.envelope().toString(),
              suspicion.alteredAt(),
              now.toString());
          execute(
              "DELETE FROM suspicions WHERE rowid NOT IN (SELECT rowid FROM suspicions ORDER BY"
                  + " updated_at DESC LIMIT ?)",
              MOST_SUSPICIONS);
        });
  }

  List<JsonNode> suspicions() {
    return query(
        "SELECT * FROM suspicions ORDER BY updated_at DESC",
        row ->
            Json.object()
                .put("chain", row.getString(1))
                .put("node", row.getString(2))
                .put("reporter", row.getString(3))
                .put("reports", row.getLong(4))
                .put("envelope", row.getString(5))
                .put("alteredAt", row.getLong(6))
                .put("updatedAt", row.getString(7))
                .put("proved", false));
  }

  void addAlert(String body) {
    execute("INSERT INTO alerts (body) VALUES (?)", body);
  }

  Optional<Alert> oldestAlert() {
    return query(
            "SELECT id, body FROM alerts ORDER BY id LIMIT 1",
            row -> new Alert(row.getLong(1), row.getString(2)))
        .stream()
        .findAny();
  }

  void remove(Alert alert) {
    execute("DELETE FROM alerts WHERE id = ?", alert.id());
  }

  private void prepare() {
    int version = query("PRAGMA user_version", row -> row.getInt(1)).get(0);
    if (version == 0) {
      SCHEMA.forEach(this::execute);
    } else if (version != VERSION) {
      throw new InputException(
          "The docket %s has version %d, and this release knows only version %d. Upgrade Quorate.",
          file, version, VERSION);
    }
    execute(
        """
        CREATE TABLE IF NOT EXISTS suspicions (
          chain TEXT NOT NULL, node TEXT NOT NULL, reporter TEXT NOT NULL, reports INTEGER NOT NULL,
          envelope TEXT NOT NULL, altered_at INTEGER NOT NULL, updated_at TEXT NOT NULL, UNIQUE (chain, node, reporter))\
        """);
  }

  private List<Case> cases(String condition, @Nullable Object... values) {
    return query(
        CASES + condition,
        row ->
            new Case(
                row.getLong(1),
                row.getString(2).equals("open"),
                row.getString(3),
                row.getString(4),
                row.getLong(5),
                Json.parse(row.getBytes(6))),
        values);
  }

  private void execute(String sql, Object... values) {
    query(sql, row -> true, values);
  }

  @CanIgnoreReturnValue
  private synchronized <T> List<T> query(String sql, Reader<T> reader, @Nullable Object... values) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      List<T> found = new ArrayList<>();
      if (statement.execute()) {
        try (ResultSet rows = statement.getResultSet()) {
          while (rows.next()) {
            found.add(reader.read(rows));
          }
        }
      }
      return found;
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  private InputException cannotOpen(Throwable cause) {
    return new InputException(
        "Cannot open the docket %s (is another Judge using it?): %s", file, cause.getMessage());
  }

  private IllegalStateException failed(SQLException cause) {
    return new IllegalStateException(
        "The docket " + file + " failed: " + cause.getMessage(), cause);
  }

  @Override
  public synchronized void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failed(e);
    }
  }
}
