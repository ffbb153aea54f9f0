package io.quorate.proxy.bulk;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.QuorateException;
import io.quorate.client.RejectedException;
import io.quorate.client.VerificationFailedException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.chain.UnfinishedException;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.runtime.Progress;
import io.quorate.proxy.runtime.Scheduler;
import io.quorate.proxy.tree.TreeWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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
  private static final int RUN_ID_BYTES = 16;

  /**
   * What an import did.
   *
   * @param resumed how many of the rows an earlier run had written
   * @param changed how many of those have another value by now, which they keep
   * @param last the write of the last batch that this run sent
   */
  public record Done(long rows, long resumed, long changed, Optional<ProvedWrite> last) {}

  /** Takes how many of the file's rows there are up to its end. */
  private record Batch(
      long end, Command command, Set<KeyPath> keys, CompletableFuture<ProvedWrite> write) {}

  /**
   * What a checkpoint holds: the first rows that are written, and the ends of later batches that
   * are.
   */
  private record Checkpoint(String run, long rows, List<Long> ahead) {}

  private final TreeWriter writer;
  private final Scheduler scheduler;
  private final Path checkpoint;
  private final long total;
  private final Progress progress;
  private final Deque<Batch> sent = new ArrayDeque<>();
  private final List<Statement.Put> rows = new ArrayList<>();
  private final boolean continued;
  private final long skipped;
  private long resumed;
  private long resumedThrough;
  private final String run;
  private final Set<Long> ahead = new TreeSet<>();
  private long done;
  private long read;
  private long bytes;
  private long fuel;
  private boolean launched;
  private boolean unsettled;
  private @Nullable ProvedWrite last;

  private Import(TreeWriter writer, Path checkpoint, long total, Progress progress) {
    this.writer = writer;
    this.scheduler = writer.tree().main().scheduler();
    this.checkpoint = checkpoint;
    this.total = total;
    this.progress = progress;
    continued = Files.exists(checkpoint);
    Checkpoint earlier =
        !continued
            ? new Checkpoint(
                writer.tree().main().environment().randomBytes(RUN_ID_BYTES).hex(), 0, List.of())
            : JsonFile.read(
                checkpoint,
                "checkpoint",
                json -> {
                  Json.checkVersion(json, VERSION);
                  return new Checkpoint(
                      Json.text(json, "run"),
                      Json.number(json, "rows"),
                      Json.list(json, "ahead", JsonNode::asLong));
                });
    run = earlier.run();
    skipped = earlier.rows();
    ahead.addAll(earlier.ahead());
    resumed = skipped;
    resumedThrough = skipped;
    done = skipped;
  }

  /**
   * Imports, or goes on with an interrupted import of the same rows.
   *
   * @param under the key beneath which the file's keys go
   * @param keyColumn if the file is a table, the column that names each row's key
   * @param checkpoints a folder in which to note how far it is
   */
  public static Done run(
      TreeWriter writer,
      Path file,
      RowFormat format,
      KeyPath under,
      Optional<String> keyColumn,
      Path checkpoints,
      Progress progress) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new InputException(
          "%s is not a file. An import reads its rows twice, so it cannot take a pipe or a folder.",
          file);
    }
    RowSource source = format.source(file, under, keyColumn);
    MessageDigest digest = Hash.newDigest();
    digest.update(writer.main().identity().toArray());
    AtomicLong total = new AtomicLong();
    try {
      source.check(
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
    long changed;
    try {
      source.read(job::take);
      job.send();
      job.settle(0);
      changed = job.countChanged(source);
    } catch (QuorateException | InputException e) {
      throw job.stop(e);
    }
    Disk.delete(job.checkpoint);
    if (job.done != job.total) {
      throw new UnfinishedException(
          file
              + " changed while it was imported, and "
              + job.done
              + " row(s) are written. Import it again.");
    }
    return new Done(job.total, job.resumed, changed, Optional.ofNullable(job.last));
  }

  /**
   * Settles what is still in flight, and returns the failure as it is only if nothing was written.
   */
  private RuntimeException stop(RuntimeException cause) {
    long written = done;
    // A batch that failed on one shard may have had parts on others.
    boolean unsure = unsettled || (writer.tree().isSharded() && launched);
    for (Batch batch : sent) {
      try {
        if (scheduler.join(batch.write()).outcome().failure() == null) {
          ahead.add(batch.end());
          written += batch.command().then().size();
        }
      } catch (QuorateException e) {
        unsure |= e instanceof OutcomeUnknownException;
      }
    }
    save();
    return written == 0 && ahead.isEmpty() && !unsure
        ? cause
        : new UnfinishedException(
            "The import stopped with "
                + (unsure || continued ? "at least " : "")
                + written
                + " of "
                + total
                + " rows written. The same command writes the rest, and no row twice. "
                + cause.getMessage());
  }

  /** Counts the rows that an earlier run wrote, and that the tree no longer has so. */
  private long countChanged(RowSource source) {
    if (resumedThrough == 0) {
      return 0;
    }
    List<Row> batch = new ArrayList<>();
    AtomicLong left = new AtomicLong(resumedThrough);
    AtomicLong changed = new AtomicLong();
    source.read(
        row -> {
          if (left.getAndDecrement() > 0) {
            batch.add(row);
            if (left.get() == 0
                || batch.size() == Limits.KEYS_AT_ONCE
                || row.value().size() > BATCH_BYTES) {
              List<KeyPath> keys = batch.stream().map(Row::key).toList();
              List<ProvedState.Item> now =
                  writer.tree().values(ReadConsistency.NEWEST, keys).items(keys);
              changed.addAndGet(
                  IntStream.range(0, keys.size())
                      .filter(i -> !batch.get(i).value().equals(now.get(i).value()))
                      .count());
              batch.clear();
            }
          }
        });
    return changed.get();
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
    boolean written = ahead.contains(read);
    settle(
        !written && sent.stream().allMatch(batch -> Collections.disjoint(batch.keys(), keys))
            ? IN_FLIGHT - 1
            : 0);
    if (written) {
      resumed += rows.size();
      done = read;
      resumedThrough = read;
    } else {
      Command command =
          Command.of(rows.toArray(Statement[]::new)).withRequestId("import " + run + " " + read);
      sent.add(new Batch(read, command, keys, writer.submitApart(command)));
      launched = true;
    }
    rows.clear();
    bytes = 0;
    fuel = 0;
  }

  private void settle(int leaving) {
    while (sent.size() > leaving) {
      Batch batch = sent.remove();
      ProvedWrite written = await(batch).orThrow();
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

  private ProvedWrite await(Batch batch) {
    CompletableFuture<ProvedWrite> write = batch.write();
    for (int tries = 1; ; tries++) {
      try {
        return scheduler.join(write);
      } catch (QuorateException e) {
        unsettled |= e instanceof OutcomeUnknownException;
        boolean lasting =
            e instanceof VerificationFailedException
                || (e instanceof RejectedException refused && !refused.failure().is(Code.EXPIRED));
        if (lasting || tries == TRIES) {

          throw e;
        }
        write = writer.submitApart(batch.command());
      }
    }
  }

  private void save() {
    ObjectNode json = Json.object().put("version", VERSION).put("run", run).put("rows", done);
    ahead.stream().filter(end -> end > done).forEach(json.putArray("ahead")::add);
    Disk.write(checkpoint, json);
    progress.at(done, total);
  }
}
