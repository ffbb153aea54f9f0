package io.quorate.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.quorate.monitor.Monitor;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.state.Roster;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A node's {@code /metrics} and {@code /health}. docs/operations.md lists them. */
final class MetricsServer implements AutoCloseable {
  private final Store store;
  private final BlockMetrics activity;
  private final Supplier<Monitor> monitor;
  private final Instant started = Instant.now();
  private final HttpServer http;

  MetricsServer(NodeServer.Settings settings, PublicKey validator, NodeCore node)
      throws IOException {
    this.store = node.store;
    this.activity = node.application().activity();
    this.monitor = node::monitor;
    new JvmMemoryMetrics().bindTo(activity.meters);
    Map.<String, Supplier<Number>>of(
            "quorate.height", this::height,
            "quorate.earliest.height", () -> store.oldestHeight().orElse(0),
            "quorate.block.age.seconds", () -> age().toMillis() / 1e3,
            "quorate.prune.lag.heights",
                () -> Math.max(0, node.retention.wanted() - store.oldestHeight().orElse(0)),
            "quorate.store.bytes", store::bytes,
            "quorate.disk.free.bytes", () -> settings.store().toFile().getUsableSpace(),
            "quorate.incident", () -> monitor.get().incident().isPresent() ? 1 : 0,
            "quorate.engine.down", () -> monitor.get().engineTrouble().isPresent() ? 1 : 0,
            "quorate.reports.waiting", () -> monitor.get().undelivered(),
            "quorate.voting.power",
                () ->
                    store
                        .newest()
                        .map(newest -> Roster.of(newest.state()).set().powerOf(List.of(validator)))
                        .orElse(0L))
        .forEach((name, value) -> Gauge.builder(name, value).register(activity.meters));
    http = HttpServer.create(settings.metrics(), 0);
    http.createContext(
        "/metrics",
        exchange ->
            reply(
                exchange,
                200,
                "text/plain; version=0.0.4; charset=utf-8",
                activity.meters.scrape()));
    http.createContext(
        "/health",
        exchange -> {
          Optional<String> trouble = trouble();
          reply(
              exchange,
              trouble.isEmpty() ? 200 : 503,
              "application/json",
              Json.object()
                      .put("ok", trouble.isEmpty())
                      .put("height", height())
                      .put("error", trouble.orElse(null))
                  + "\n");
        });
    http.setExecutor(Environment.SYSTEM.scheduler());
    http.start();
  }

  private Optional<String> trouble() {
    return monitor
        .get()
        .engineTrouble()
        .or(
            () ->
                monitor
                    .get()
                    .incident()
                    .map(
                        incident ->
                            (incident.isDispute()
                                    ? "Nodes disagree on block "
                                    : "No block follows block ")
                                + incident.height()
                                + "."))
        .or(
            () ->
                activity.blockTime().isEmpty()
                    ? Optional.of("The node has run no block since it started.")
                    : age().compareTo(ClientSettings.DEFAULT.maxAge()) > 0
                        ? Optional.of("The newest block is " + age().toSeconds() + " s old.")
                        : Optional.empty());
  }

  private long height() {
    return store.newest().map(Store.Version::height).orElse(0L);
  }

  private Duration age() {
    return Duration.between(activity.blockTime().orElse(started), Instant.now());
  }

  private static void reply(HttpExchange exchange, int status, String type, String text)
      throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", type);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    http.stop(0);
  }
}
