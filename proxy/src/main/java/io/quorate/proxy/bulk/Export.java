package io.quorate.proxy.bulk;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.KeyPath;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.shards.Cut;
import io.quorate.proxy.shards.Tree;
import io.quorate.proxy.shards.When;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes every value at and beneath a key, all of one proved height. The file gets its name only
 * when it is whole.
 */
public final class Export {
  private static final int VERSION = 1;
  private static final long CHECKPOINT_BYTES = 1_000_000;

  /**
   * What an export did.
   *
   * @param resumed how many of the rows an earlier run had written
   */
  public record Done(Cut state, long rows, long resumed) {}

  private final FileChannel channel;
  private final RowFormat.Sink sink;
  private final Path checkpoint;
  private final ObjectNode job;
  private long rows;
  private long unsaved;

  private Export(FileChannel channel, RowFormat format, Path checkpoint, ObjectNode job)
      throws IOException {
    long bytes = job.path("bytes").asLong();
    this.channel = channel.truncate(bytes).position(bytes);
    this.sink =
        format.sink(new BufferedOutputStream(Channels.newOutputStream(channel)), bytes == 0);
    this.checkpoint = checkpoint;
    this.job = job;
    this.rows = job.path("rows").asLong();
  }

  /**
   * Exports, or goes on with an interrupted export of the same thing, at the height that that one
   * had.
   */
  public static Done run(
      Tree tree,
      @Nullable Long height,
      KeyPath prefix,
      Path file,
      RowFormat format,
      Progress progress) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new InputException("Cannot write %s: it is a folder or a device, not a file.", file);
    }
    Path partial = file.resolveSibling(file.getFileName() + ".partial");
    Path checkpoint = file.resolveSibling(file.getFileName() + ".partial.json");
    ObjectNode wanted =
        Json.object()
            .put("version", VERSION)
            .put("chain", tree.main().chainId())
            .put("prefix", prefix.toString())
            .put("format", format.name());
    ObjectNode job =
        Optional.of(checkpoint)
            .filter(Files::exists)
            .map(found -> Json.read(found, "checkpoint", json -> json))
            .filter(
                json ->
                    wanted
                        .propertyStream()
                        .allMatch(field -> field.getValue().equals(json.path(field.getKey()))))
            .filter(
                json ->
                    (height == null
                            || json.path("heights")
                                .valueStream()
                                .allMatch(at -> at.asLong() == height))
                        && partial.toFile().length() >= json.path("bytes").asLong())
            .map(ObjectNode.class::cast)
            .orElse(wanted);
    Cut state =
        tree.beneath(
            job.has("heights")
                ? new When(
                    proxy ->
                        proxy.readAt(
                            job.path("heights").path(Integer.toString(proxy.shard())).asLong()),
                    true,
                    false)
                : When.at(height),
            prefix);
    Entry top = state.entry(prefix);
    long total = top.beneath().valued() + (top.value() == null ? 0 : 1);
    if (total == 0 && !prefix.isRoot() && file.toFile().length() > 0) {
      throw new InputException(
          "%s is proved to hold nothing, so %s is left as it is.",
          Printable.of(prefix.toString()), file);
    }
    long resumed = job.path("rows").asLong();
    if (!job.has("heights")) {
      Disk.delete(checkpoint);
    }
    state
        .states()
        .forEach(
            part ->
                job.withObjectProperty("heights")
                    .put(Integer.toString(part.shard()), part.height()));
    try (FileChannel channel =
        FileChannel.open(partial, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      Export export = new Export(channel, format, checkpoint, job);
      state.walk(
          prefix.subtree(),
          job.has("after") ? KeyPath.parse(job.path("after").asText()) : null,
          true,
          item -> {
            if (item.value() != null) {
              export.write(new Row(item.key(), item.value()));
              progress.at(export.rows, total);
            }
            return true;
          });
      export.sync();
      if (export.rows != total) {
        Disk.delete(checkpoint);
        throw new InputException("%s was changed between two runs. Export again.", checkpoint);
      }
    } catch (IOException e) {
      throw Disk.failed("write", partial, e);
    } catch (UncheckedIOException e) {
      throw Disk.failed("write", partial, requireNonNull(e.getCause()));
    }
    Disk.move(partial, file);
    Disk.delete(checkpoint);
    return new Done(state, total, resumed);
  }

  private void write(Row row) {
    try {
      sink.write(row);
      rows++;
      unsaved += (long) row.key().key().size() + row.value().size();
      if (unsaved >= CHECKPOINT_BYTES) {
        sync();
        Disk.write(
            checkpoint,
            job.put("after", row.key().toString())
                .put("rows", rows)
                .put("bytes", channel.position()));
        unsaved = 0;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void sync() throws IOException {
    sink.flush();
    channel.force(true);
  }
}
