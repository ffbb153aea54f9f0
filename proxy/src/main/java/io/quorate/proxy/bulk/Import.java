package io.quorate.proxy.bulk;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.QuorateException;
import io.quorate.client.RejectedException;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.Threads;
import io.quorate.proxy.Written;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.shards.TreeWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes a file's rows. It reads the whole file first, so a fault in it changes nothing. Each batch
 * carries a request id, so after an interruption none is applied twice.
 */
public final class Import {
  private static final int VERSION = 1;
  private static final int BATCH_BYTES = 150_000;
  private static final long BATCH_FUEL = 8_000_000;
  private static final int IN_FLIGHT = 8;
  private static final int TRIES = 4;

  /**
   * What an import did.
   *
   * @param resumed how many of the rows an earlier run had written
   * @param last the write of the last batch that this run sent
   */
  public record Done(long rows, long resumed, Optional<Written> last) {}

  private record Batch(Command command, Set<KeyPath> keys, CompletableFuture<Written> write) {}

  private final TreeWriter writer;
  private final Path checkpoint;
  private final long total;
  private final Progress progress;
  private final Deque<Batch> sent = new ArrayDeque<>();
  private final List<Statement.Put> rows = new ArrayList<>();
  private final boolean continued;
  private final long skipped;
  private long resumed;
  private long resumedThrough;
  private String run;
  private long done;
  private long read;
  private long bytes;
  private long fuel;
  private @Nullable Written last;

  private Import(TreeWriter writer, Path checkpoint, long total, Progress progress) {
    this.writer = writer;
    this.checkpoint = checkpoint;
    this.total = total;
    this.progress = progress;
    continued = Files.exists(checkpoint);
    Map.Entry<String, Long> earlier =
        !continued
            ? Map.entry(newRun(), 0L)
            : Json.read(
                checkpoint,
                "checkpoint",
                json -> {
                  Json.checkVersion(json, VERSION);
                  return Map.entry(Json.text(json, "run"), Json.number(json, "rows"));
                });
    run = earlier.getKey();
    skipped = earlier.getValue();
    resumed = skipped;
    resumedThrough = skipped;
    done = skipped;
  }

  /**
   * Imports, or goes on with an interrupted import of the same rows.
   *
   * @param under the key beneath which the file's keys go
   * @param checkpoints a folder in which to note how far it is
   */
  public static Done run(
      TreeWriter writer,
      Path file,
      RowFormat format,
      KeyPath under,
      Path checkpoints,
      Progress progress) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new InputException(
          "%s is not a file. An import reads its rows twice, so it cannot take a pipe or a folder.",
          file);
    }
    java.security.MessageDigest digest = Hash.newDigest();
    digest.update(writer.main().identity().toArray());
    AtomicLong total = new AtomicLong();
    try {
      format.read(
          file,
          under,
          row -> {
            digest.update(new ByteWriter().sized(row.key().key()).sized(row.value()).toArray());
            total.incrementAndGet();
          });
    } catch (InputException e) {
      throw new InputException("Nothing was written. %s", e.getMessage());
    }
    Import job =
        new Import(
            writer,
            checkpoints.resolve(Bytes.of(digest.digest()).hex() + ".json"),
            total.get(),
            progress);
    job.save();
    format.read(file, under, job::take);
    job.send();
    job.settle(0);
    boolean intact = job.earlierRowsHold(each -> format.read(file, under, each));
    Disk.delete(job.checkpoint);
    if (!intact) {
      LoggerFactory.getLogger(Import.class)
          .warn(
              "Rows that the interrupted import wrote have other values by now, so all are written"
                  + " again.");
      return run(writer, file, format, under, checkpoints, progress);
    }
    if (job.done != job.total) {
      throw new InputException("%s changed while it was imported. Import it again.", file);
    }
    return new Done(job.total, job.resumed, Optional.ofNullable(job.last));
  }

  /** Whether the tree still has the rows that this run left to an earlier one. */
  private boolean earlierRowsHold(Consumer<Consumer<Row>> file) {
    if (resumedThrough == 0) {
      return true;
    }
    Snapshot whole = writer.tree().isSharded() ? null : writer.main().barrier();
    Function<List<KeyPath>, List<Snapshot.Item>> read =
        keys ->
            whole != null
                ? whole.items(keys)
                : writer.tree().values(writer.linearizable(), keys).items(keys);
    List<Row> batch = new ArrayList<>();
    AtomicLong left = new AtomicLong(resumedThrough);
    AtomicBoolean hold = new AtomicBoolean(true);
    file.accept(
        row -> {
          if (hold.get() && left.getAndDecrement() > 0) {
            batch.add(row);
            if (left.get() == 0
                || batch.size() == Limits.KEYS_AT_ONCE
                || row.value().size() > BATCH_BYTES) {
              hold.set(
                  read.apply(batch.stream().map(Row::key).toList()).stream()
                      .map(Snapshot.Item::value)
                      .toList()
                      .equals(batch.stream().map(Row::value).toList()));
              batch.clear();
            }
          }
        });
    return hold.get();
  }

  private void take(Row row) {
    if (read >= skipped) {
      Statement.Put put = row.put();
      long size = (long) row.key().key().size() + row.value().size();
      long cost = Fuel.estimate(Command.of(put)) - Limits.LEAST_FUEL;
      if (rows.size() == Limits.COMMAND_PARTS
          || bytes + size > BATCH_BYTES
          || fuel + cost > BATCH_FUEL) {
        send();
      }
      rows.add(put);
      bytes += size;
      fuel += cost;
    }
    read++;
  }

  private void send() {
    if (rows.isEmpty()) {
      return;
    }
    Set<KeyPath> keys = rows.stream().map(Statement.Put::key).collect(toSet());
    // Batches in flight may run in any order, and of two rows with one key the later must win.
    settle(
        sent.stream().allMatch(batch -> Collections.disjoint(batch.keys(), keys))
            ? IN_FLIGHT - 1
            : 0);
    Command command =
        Command.of(rows.toArray(Statement[]::new)).withRequestId("import " + run + " " + read);
    sent.add(new Batch(command, keys, writer.submitApart(command)));
    rows.clear();
    bytes = 0;
    fuel = 0;
  }

  private void settle(int leaving) {
    while (sent.size() > leaving) {
      Batch batch = sent.remove();
      Written written = await(batch);
      Failure failure = written.outcome().failure();
      if (failure != null) {
        sent.forEach(this::await);
        // Under the same request ids, the next run would get this failure back.
        run = newRun();
        save();
        throw new RejectedException(
            failure,
            failure.message()
                + " The first "
                + done
                + " row(s) are written, and perhaps some later ones. The same command goes on from"
                + " there.");
      }
      last =
          last == null || written.provedBy().height() > last.provedBy().height() ? written : last;
      done += batch.command().then().size();
      if (continued && written.outcome().firstHeight() > 0) {
        resumed += batch.command().then().size();
        resumedThrough = done;
      }
      save();
    }
  }

  @CanIgnoreReturnValue
  private Written await(Batch batch) {
    CompletableFuture<Written> write = batch.write();
    for (int tries = 1; ; tries++) {
      try {
        return Threads.await(write);
      } catch (QuorateException e) {
        boolean lasting =
            e instanceof VerificationFailedException
                || (e instanceof RejectedException refused && !refused.failure().is(Code.EXPIRED));
        if (lasting || tries == TRIES) {
          LoggerFactory.getLogger(Import.class)
              .warn(
                  "The import stopped after {} of {} rows. The same command goes on from there.",
                  done,
                  total);
          throw e;
        }
        write = writer.submitApart(batch.command());
      }
    }
  }

  private void save() {
    Disk.write(checkpoint, Json.object().put("version", VERSION).put("run", run).put("rows", done));
    progress.at(done, total);
  }

  private static String newRun() {
    return java.util.UUID.randomUUID().toString();
  }
}
