package io.quorate.proxy.bulk;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.trie.Ranges;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.files.OutputFile;
import io.quorate.proxy.runtime.Progress;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.TreeClient;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes every value at and beneath a key, all of one proved height.
 *
 * <p>After an interruption it keeps the rows that it had written, if they still hash to what it
 * noted and the state proves that nothing beneath the key has changed since. So the file is always
 * the one that a new export would give.
 */
public final class Export {
  private static final int VERSION = 2;
  private static final long CHECKPOINT_BYTES = 1_000_000;

  /**
   * What an export did.
   *
   * @param resumed how many of the rows an earlier run had written
   */
  public record Done(ConsistentCut state, long rows, long resumed) {}

  private final OutputFile output;
  private final Path checkpoint;
  private final ObjectNode job;
  private final MessageDigest digest = Hash.newDigest();
  private final RowFormat.Sink sink;
  private @Nullable KeyPath after;
  private long rows;
  private long unsaved;

  private interface SinkFactory {
    RowFormat.Sink sink(OutputStream out, boolean atStart) throws IOException;
  }

  private Export(OutputFile output, SinkFactory format, ObjectNode job) throws IOException {
    this.output = output;
    this.checkpoint = output.partial().resolveSibling(output.partial().getFileName() + ".json");
    this.job = job;
    long bytes = resume();
    this.sink =
        format.sink(
            new BufferedOutputStream(
                new DigestOutputStream(
                    Channels.newOutputStream(output.channel().truncate(bytes).position(bytes)),
                    digest)),
            bytes == 0);
  }

  /** With {@code table}, it writes the JSON objects beneath the key as the rows of a table. */
  public static Done run(
      TreeClient tree,
      ReadConsistency when,
      KeyPath prefix,
      Path file,
      RowFormat format,
      boolean table,
      Progress progress) {
    OutputFile.check(file);
    ConsistentCut state = tree.beneath(when, prefix);
    Entry top = state.entry(prefix);
    long total = top.beneath().valued() + (top.value() == null || table ? 0 : 1);
    if (total == 0 && table) {
      throw new InputException(
          "%s is proved to have no rows beneath it, so there is no table to write.",
          Printable.word(prefix.toString()));
    }
    if (total == 0 && file.toFile().length() > 0) {
      throw new InputException(
          "%s is proved to hold nothing, so %s is left as it is.",
          Printable.word(prefix.toString()), file);
    }
    ObjectNode job =
        Json.object()
            .put("version", VERSION)
            .put("prefix", prefix.toString())
            .put("format", format.name() + (table ? " table" : ""));
    // A key's record has the height of the last change at or beneath it.
    state
        .states()
        .forEach(
            part ->
                job.withObjectProperty("records")
                    .put(part.header().header().getChainId(), part.entry(prefix).encode().hex()));
    Ranges ranges = table ? Ranges.of(prefix.descendants()) : prefix.subtree();
    // A table's header comes first, so it takes a pass of its own to find the columns.
    AtomicLong seen = new AtomicLong();
    SinkFactory sinks =
        !table
            ? format::sink
            : TableLayout.of(
                    rows(state, ranges).peek(row -> progress.at(seen.incrementAndGet() / 2, total)),
                    format.separator())
                ::sink;
    try (OutputFile output = OutputFile.open(file)) {
      Export export = new Export(output, sinks, job);
      long resumed = export.rows;
      rows(state, export.after == null ? ranges : ranges.from(export.after.key().append(0)))
          .forEach(
              row -> {
                export.write(row);
                progress.at(table ? (total + export.rows) / 2 : export.rows, total);
              });
      export.finish(total);
      return new Done(state, total, resumed);
    } catch (IOException e) {
      throw Disk.failed("write", file, e);
    } catch (UncheckedIOException e) {
      throw Disk.failed("write", file, requireNonNull(e.getCause()));
    }
  }

  private static Stream<Row> rows(ConsistentCut state, Ranges ranges) {
    return state.values(ranges).map(item -> new Row(item.key(), requireNonNull(item.value())));
  }

  /** Returns how many bytes of the partial file stand. */
  private long resume() throws IOException {
    if (!Files.exists(checkpoint)) {
      return 0;
    }
    try {
      JsonNode noted = JsonFile.read(checkpoint, "checkpoint", json -> json);
      long bytes = Json.number(noted, "bytes");
      if (job.propertyStream()
              .allMatch(field -> field.getValue().equals(noted.path(field.getKey())))
          && hashOfFirst(bytes).equals(Json.text(noted, "sha256"))) {
        KeyPath last = KeyPath.parse(Json.text(noted, "after"));
        rows = Json.number(noted, "rows");
        after = last;
        output.keepPartial();
        return bytes;
      }
    } catch (InputException e) {
      LoggerFactory.getLogger(Export.class).warn("{}", e.getMessage());
    }
    LoggerFactory.getLogger(Export.class)
        .info(
            "The export starts afresh, as the tree or {} has changed since it was interrupted.",
            output.partial());
    digest.reset();
    Disk.delete(checkpoint);
    return 0;
  }

  private String hashOfFirst(long bytes) throws IOException {

    var into = Channels.newChannel(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    long end = Math.min(bytes, output.channel().size());
    for (long at = 0; at < end; ) {
      at += output.channel().transferTo(at, end - at, into);
    }
    return end == bytes ? hashSoFar() : "";
  }

  private String hashSoFar() {
    try {
      return Bytes.of(((MessageDigest) digest.clone()).digest()).hex();
    } catch (CloneNotSupportedException e) {
      throw new IllegalStateException(e);
    }
  }

  private void write(Row row) {
    try {
      sink.write(row);
      rows++;
      unsaved += (long) row.key().key().size() + row.value().size();
      if (unsaved >= CHECKPOINT_BYTES) {
        sink.flush();
        output.channel().force(true);
        Disk.write(
            checkpoint,
            job.deepCopy()
                .put("after", row.key().toString())
                .put("rows", rows)
                .put("bytes", output.channel().position())
                .put("sha256", hashSoFar()));
        output.keepPartial();
        unsaved = 0;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void finish(long total) throws IOException {
    sink.flush();
    Disk.delete(checkpoint);
    if (rows != total) {
      throw new InputException("%s was changed between two runs. Export again.", checkpoint);
    }
    output.commit();
  }
}
