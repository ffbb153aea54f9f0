package io.quorate.judge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.plugin.bundled.RateLimitPlugin;
import io.javalin.util.JavalinException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.dispute.Suspicion;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Judge's HTTP API, with its bounds on sizes and rates. docs/disputes.md lists the routes. */
public final class JudgeServer implements AutoCloseable {
  static final int REPORTS_PER_MINUTE = 120;
  private static final int READS_PER_MINUTE = 6_000;
  private static final int THREADS = 32;

  /**
   * Evidence above this size comes in and goes out one piece at a time, which bounds the memory.
   */
  private static final int SMALL_BYTES = 1_000_000;

  /** A transfer gets this long, and a second for each megabyte. */
  private static final Duration TRANSFER_TIME = Duration.ofSeconds(10);

  private static final Logger LOG = LoggerFactory.getLogger(JudgeServer.class);

  private final JudgeApi api;
  private final Javalin http;
  private final Optional<Webhook> webhook;
  private final Semaphore uploads = new Semaphore(1);
  private final Semaphore downloads = new Semaphore(1);

  private interface Work {
    void run() throws IOException;
  }

  /** Listens at once, or throws {@link InputException}. */
  public JudgeServer(JudgeSettings settings) {
    api = new JudgeApi(settings, InstantSource.system());
    try {
      http = Javalin.create(this::configure).start(settings.host(), settings.port());
    } catch (RuntimeException e) {
      api.close();
      throw e instanceof JavalinException
          ? new InputException(
              "Cannot listen on %s:%d. Stop the program that has the port, or choose another with"
                  + " --listen.",
              settings.host(), settings.port())
          : e;
    }
    webhook =
        Optional.ofNullable(settings.webhook()).map(target -> new Webhook(api.docket, target));
  }

  public int port() {
    return http.port();
  }

  private void configure(JavalinConfig config) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.jetty.threadPool = new QueuedThreadPool(THREADS, 4);

    config.registerPlugin(
        new RateLimitPlugin(
            limits -> limits.setKeyFunction(request -> caller(request) + " " + isReport(request))));
    config.routes.before(
        request ->
            request
                .with(RateLimitPlugin.class)
                .requestPerTimeUnit(
                    isReport(request) ? REPORTS_PER_MINUTE : READS_PER_MINUTE, TimeUnit.MINUTES));
    observe(config);
    config.routes.post("/v1/reports", this::report);
    config.routes.get("/v1/release", request -> reply(request, 200, api.release()));
    config.routes.post("/v1/suspicions", this::suspicion);
    config.routes.get("/v1/suspicions", request -> reply(request, 200, api.suspicions()));
    config.routes.get("/v1/cases", request -> reply(request, 200, api.cases(request::queryParam)));
    config.routes.get(
        "/v1/cases/{id}", request -> reply(request, 200, api.show(request.pathParam("id"))));
    config.routes.get("/v1/cases/{id}/verdict", this::verdict);
    config.routes.exception(
        HttpResponseException.class, (e, request) -> refuse(request, e.getStatus(), e));
    config.routes.exception(
        Exception.class,
        (e, request) ->
            JudgeApi.statusOf(e)
                .ifPresentOrElse(
                    status -> refuse(request, status, e),
                    () -> {
                      LOG.warn("A request failed: {}", e.toString());
                      reply(
                          request,
                          500,
                          Json.object().put("error", "The Judge failed. Its log says why."));
                    }));
  }

  private void observe(JavalinConfig config) {
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(meters);
    for (VerdictKind kind : VerdictKind.values()) {
      Gauge.builder("quorate.judge.open.cases", () -> api.docket.openCases(kind))
          .tag("kind", kind.label())
          .register(meters);
    }
    Gauge.builder("quorate.judge.alerts.waiting", api.docket::alerts).register(meters);
    config.routes.after(
        "/v1/reports",
        request ->
            meters
                .counter("quorate.judge.reports", "status", Integer.toString(request.statusCode()))
                .increment());
    config.routes.get(
        "/metrics",
        request ->
            request
                .contentType("text/plain; version=0.0.4; charset=utf-8")
                .result(meters.scrape()));
    config.routes.get(
        "/health",
        request ->
            reply(
                request,
                200,
                Json.object().put("ok", true).put("alertsWaiting", api.docket.alerts())));
  }

  private void suspicion(Context request) throws IOException {
    reply(request, 200, api.suspect(body(request, length(request, Suspicion.MOST_BYTES))));
  }

  private static long length(Context request, int limit) {
    long size = request.req().getContentLengthLong();
    if (size < 0 || size > limit) {
      throw new HttpResponseException(
          size < 0 ? 411 : 413,
          String.format(
              Locale.ROOT, "A report must state its length, and the limit is %,d bytes.", limit));
    }
    return size;
  }

  private void report(Context request) throws IOException {
    long size = length(request, Limits.EVIDENCE_BYTES);
    bounded(uploads, size, () -> reply(request, 200, api.report(body(request, size))));
  }

  private static Bytes body(Context request, long size) throws IOException {
    var body = ByteString.newOutput();
    request.bodyInputStream().transferTo(timed(body, size));
    return Bytes.of(body.toByteString());
  }

  /**
   * Fails a transfer that trickles, as it keeps a thread and perhaps the one permit for large
   * evidence.
   */
  private static OutputStream timed(OutputStream out, long size) {
    Deadline deadline = Environment.SYSTEM.deadline(TRANSFER_TIME.plusSeconds(size / SMALL_BYTES));
    return new java.io.FilterOutputStream(out) {
      @Override
      public void write(byte[] bytes, int from, int count) throws IOException {
        if (deadline.hasPassed()) {
          throw new HttpResponseException(408, "The transfer was too slow.");
        }
        this.out.write(bytes, from, count);
      }
    };
  }

  private void verdict(Context request) throws IOException {
    Case found = api.find(request.pathParam("id"));
    bounded(
        downloads,
        found.evidenceBytes(),
        () ->
            api.docket
                .verdict(found.id())
                .writeTo(
                    timed(
                        request.contentType("application/json").outputStream(),
                        found.evidenceBytes())));
  }

  private static void bounded(Semaphore large, long size, Work work) throws IOException {
    int permits = size > SMALL_BYTES ? 1 : 0;
    if (!large.tryAcquire(permits)) {
      throw new HttpResponseException(
          503, "The Judge is busy with other large evidence. Try again in a moment.");
    }
    try {
      work.run();
    } finally {
      large.release(permits);
    }
  }

  private static boolean isReport(Context request) {
    return request.req().getMethod().equals("POST");
  }

  private static void refuse(Context request, int status, Exception why) {
    reply(request, status, Json.object().put("error", why.getMessage()));
  }

  private static void reply(Context request, int status, JsonNode json) {
    request
        .status(status)
        .contentType("application/json")
        .header("X-Content-Type-Options", "nosniff")
        .result(json.toString().getBytes(UTF_8));
  }

  @Override
  public void close() {
    http.stop();
    webhook.ifPresent(Webhook::close);
    api.close();
  }

  /** Only a proxy on this machine is believed when it names who is behind it. */
  private static String caller(Context request) {
    String address = request.req().getRemoteAddr();
    return address.equals("127.0.0.1") ? address + " " + request.header("Quorate-Caller") : address;
  }
}
