package io.quorate.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.util.JavalinException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.Environment;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.discovery.SearchEnd;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.PeriodicTasks;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An aggregator's HTTP API, with its bounds. Every reply is lines of JSON, of which the last has
 * "end".
 */
public final class AggregatorServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AggregatorServer.class);
  private static final int BODY_BYTES = 1_500_000;

  /** Clients and neighbours have permits of their own, so that neither keeps the other out. */
  private static final int SEARCHES = 32;

  private static final int MOST_LINES = 2 * DiscoveryClient.MOST_RESULTS;
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration KEEP_ALIVE = Duration.ofMillis(400);

  private final Aggregator aggregator;
  private final Javalin http;

  private final PeriodicTasks timer =
      new PeriodicTasks(
          Environment.SYSTEM.scheduler(),
          e -> LoggerFactory.getLogger(AggregatorServer.class).warn("{}", e.toString()));
  private final Executor searchers = Environment.SYSTEM.scheduler();

  /** Until every agent has had its turn, an answer could lack nodes and yet seem complete. */
  private volatile Deadline warm = Environment.SYSTEM.deadline(Duration.ofDays(1));

  /**
   * Listens at once, or throws {@link InputException}. It reads the network file again whenever
   * that changes.
   */
  public AggregatorServer(
      Path network, SigningKey key, RpcCredentials credentials, String host, int port) {
    aggregator = new Aggregator(network, key, credentials);
    try {
      http = Javalin.create(this::configure).start(host, port);
    } catch (JavalinException e) {
      throw new InputException(
          "Cannot listen on %s:%d. Stop the program that has the port, or choose another with"
              + " --listen.",
          host, port);
    }
    warm = Environment.SYSTEM.deadline(Agent.PUSH.plus(TICK));
    timer.nowAndEvery(TICK, aggregator::tick);
  }

  private void configure(JavalinConfig config) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.routes.before(
        "/v1/find", request -> aggregator.rates.count(request.req().getRemoteAddr()));
    Map.<String, Consumer<JsonNode>>of(
            "records",
            aggregator::publish,
            "index",
            aggregator::index,
            "results",
            aggregator::results)
        .forEach(
            (route, taker) ->
                config.routes.post(
                    "/v1/" + route,
                    request -> {
                      taker.accept(body(request));
                      reply(request, 200, Json.object().put("end", "taken"));
                    }));
    Map.<String, Function<JsonNode, Function<Consumer<JsonNode>, JsonNode>>>of(
            "find", aggregator::find, "query", aggregator::query)
        .forEach(
            (route, check) -> {
              Semaphore permits = new Semaphore(SEARCHES);
              config.routes.post(
                  "/v1/" + route, request -> stream(request, check.apply(body(request)), permits));
            });
    config.routes.get(
        "/health",
        request ->
            reply(
                request,
                warm.hasPassed() ? 200 : 503,
                aggregator.status().put("ok", warm.hasPassed())));
    config.routes.exception(
        HttpResponseException.class,
        (e, request) -> reply(request, e.getStatus(), Json.object().put("error", e.getMessage())));
    config.routes.exception(
        InputException.class,
        (e, request) -> reply(request, 400, Json.object().put("error", e.getMessage())));
    config.routes.exception(
        Exception.class,
        (e, request) -> {
          if (!request.res().isCommitted()) {
            LOG.warn("A request failed: {}", e.toString());
            reply(
                request,
                500,
                Json.object().put("error", "The aggregator failed. Its log says why."));
          }
        });
  }

  /** Empty lines tell a long search from a dead aggregator. */
  private void stream(
      Context request, Function<Consumer<JsonNode>, JsonNode> search, Semaphore permits)
      throws IOException, InterruptedException {
    if (!warm.hasPassed()) {
      throw new HttpResponseException(
          503, "It has only just started, and has not heard from all its nodes.");
    }
    if (!permits.tryAcquire()) {
      throw new HttpResponseException(503, "It has as many searches under way as it takes.");
    }
    BlockingQueue<JsonNode> lines = new LinkedBlockingQueue<>();
    // A branch that is tried again through a spare gives its cards again.
    Set<JsonNode> seen = ConcurrentHashMap.newKeySet();
    var unused =
        CompletableFuture.supplyAsync(
                () ->
                    search.apply(
                        line -> {
                          if (seen.size() < MOST_LINES && seen.add(line.at("/card/signature"))) {
                            lines.add(line);
                          }
                        }),
                searchers)
            .whenComplete(
                (last, failure) -> {
                  permits.release();
                  lines.add(
                      failure == null && seen.size() < MOST_LINES
                          ? last
                          : Json.object().put("end", SearchEnd.PARTIAL.label()));
                });
    OutputStream out = request.contentType("application/x-ndjson").res().getOutputStream();
    for (JsonNode line = null; line == null || !line.has("end"); ) {
      line = lines.poll(KEEP_ALIVE.toMillis(), TimeUnit.MILLISECONDS);
      out.write(((line == null ? "" : line) + "\n").getBytes(UTF_8));
      out.flush();
    }
  }

  private static JsonNode body(Context request) throws IOException {
    byte[] body = request.bodyInputStream().readNBytes(BODY_BYTES + 1);
    Limits.check("The request", body.length, "bytes or more", BODY_BYTES);
    return Json.parse(body);
  }

  private static void reply(Context request, int status, JsonNode json) {
    request.status(status).contentType("application/json").result((json + "\n").getBytes(UTF_8));
  }

  @Override
  public void close() {
    timer.close();
    http.stop();
    aggregator.close();
  }
}
