package io.quorate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.javalin.http.HttpResponseException;
import io.quorate.client.QuorateException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.bulk.Export;
import io.quorate.proxy.bulk.Import;
import io.quorate.proxy.bulk.RowFormat;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.tree.TreeWatch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Semaphore;

/**
 * The routes that last: watch, import and export. Each kind has so many slots, and refuses when
 * they are taken.
 */
final class StreamRoutes {
  private static final int WATCHES = 64;
  private static final long UPLOAD_BYTES = 1_000_000_000;

  /** How soon a watcher that has gone is noticed. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(5);

  private final Semaphore watches = new Semaphore(WATCHES);
  private final Semaphore imports = new Semaphore(1);
  private final Semaphore exports = new Semaphore(2);
  private final Path folder;

  StreamRoutes(Path folder) {
    this.folder = folder;
  }

  void watch(Exchange request) throws IOException {
    inSlot(
        watches,
        request,
        unused -> {
          try (TreeWatch watch = begin(request)) {
            OutputStream out =
                request.http().contentType("text/event-stream").res().getOutputStream();
            // A reader that reconnects before its first change must not start from a later height.
            send(out, ": watching\nid: " + watch.position() + "\n\n");
            try {
              while (!request.chain().isClosed()) {
                send(
                    out,
                    watch
                        .poll(KEEP_ALIVE)
                        .map(
                            change ->
                                "id: "
                                    + watch.position()
                                    + "\nevent: change\ndata: "
                                    + Answers.change(change)
                                    + "\n\n")
                        .orElse(":\n\n"));
              }
            } catch (QuorateException e) {
              send(out, "event: failure\ndata: " + Gateway.failure(e) + "\n\n");
            }
          }
        });
  }

  void importRows(Exchange request) throws IOException {
    RowFormat format = format(request);
    KeyPath under = request.key("under");
    if (request.http().header("Idempotency-Key") != null) {
      throw new InputException(
          "An import takes no Idempotency-Key. A repeat writes its rows again.");
    }
    long size = request.http().req().getContentLengthLong();
    if (size < 0 || size > UPLOAD_BYTES) {
      throw new HttpResponseException(
          size < 0 ? 411 : 413,
          String.format(
              Locale.ROOT,
              "An import must state its length, and the limit is %,d bytes.",
              UPLOAD_BYTES));
    }
    withFile(
        imports,
        request,
        file -> {
          Files.copy(request.http().bodyInputStream(), file);
          Import.Done done =
              Import.run(
                  request.client().writer(),
                  file,
                  format,
                  under,
                  request.given("keyColumn"),
                  folder,
                  (rows, total) -> {});
          request.reply(
              Json.object()
                  .put("rows", done.rows())
                  .put("resumed", done.resumed())
                  .put("changed", done.changed()));
        });
  }

  /**
   * The whole export is verified before its first byte is sent, so that a short one cannot pass for
   * whole.
   */
  void exportRows(Exchange request) throws IOException {
    RowFormat format = format(request);
    withFile(
        exports,
        request,
        file -> {
          Export.Done done =
              Export.run(
                  request.tree(),
                  request.consistency(),
                  request.key("prefix"),
                  file,
                  format,
                  request.flag("table"),
                  (rows, total) -> {});
          request
              .http()
              .contentType("application/octet-stream")
              .header(
                  "Quorate-Height",
                  done.state().states().stream()
                      .map(state -> Long.toString(state.height()))
                      .collect(joining(",")))
              .header(
                  "Content-Disposition",
                  "attachment; filename=export." + format.name().toLowerCase(Locale.ROOT))
              .res()
              .setContentLengthLong(Files.size(file));
          Files.copy(file, request.http().res().getOutputStream());
        });
  }

  private interface FileWork {
    void on(Path file) throws IOException;
  }

  private static TreeWatch begin(Exchange request) {
    String prefix = request.key("prefix").toString();
    String after = request.http().header("Last-Event-ID");
    return after != null
        ? new TreeWatch(request.tree(), request.key("prefix"), after)
        : request
            .number("from")
            .map(height -> request.tree().watch(prefix, height))
            .orElseGet(() -> request.tree().watch(prefix));
  }

  private static RowFormat format(Exchange request) {
    if (!request.text("format").isEmpty()) {
      return RowFormat.named(request.text("format"));
    }
    return String.valueOf(request.http().contentType()).startsWith("text/csv")
            || request.flag("table")
            || request.given("keyColumn").isPresent()
        ? RowFormat.CSV
        : RowFormat.JSONL;
  }

  private static void send(OutputStream out, String text) throws IOException {
    out.write(text.getBytes(UTF_8));
    out.flush();
  }

  private void withFile(Semaphore slots, Exchange request, FileWork work) throws IOException {
    inSlot(
        slots,
        request,
        unused -> {
          Path scratch = Files.createTempDirectory(Disk.createFolder(folder), "transfer");
          try {
            work.on(scratch.resolve("rows"));
          } finally {
            Disk.delete(scratch);
          }
        });
  }

  private static void inSlot(Semaphore slots, Exchange request, Gateway.Route work)
      throws IOException {
    request.access().checkStream(request.http());
    if (!slots.tryAcquire()) {
      throw new HttpResponseException(
          503,
          "The gateway serves one import, two exports and "
              + WATCHES
              + " watches at a time. Try again later.");
    }
    try {
      work.answer(request);
    } finally {
      slots.release();
    }
  }
}
