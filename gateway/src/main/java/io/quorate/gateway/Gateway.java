package io.quorate.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.util.JavalinException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.quorate.client.NotKeptException;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.QuorateException;
import io.quorate.client.RejectedException;
import io.quorate.client.UnreachableException;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.UnfinishedException;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.output.Failures;
import io.quorate.proxy.tree.TreeClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP server. It owns its client. */
public final class Gateway implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
  private static final Map<String, String> MEDIA =
      Map.of(
          "html",
          "text/html; charset=utf-8",
          "js",
          "text/javascript; charset=utf-8",
          "css",
          "text/css; charset=utf-8",
          "svg",
          "image/svg+xml",
          "json",
          "application/json");
  private static final List<String> FILES = List.of("console.css", "console.js", "icon.svg");

  /** Room for a read of as many keys as it may have, at a usual length. */
  private static final int HEADER_BYTES = 64 * 1_024;

  private static final String ROUTE = "route";
  private static final String LOGIN = "/v1/login";
  private static final int LOGIN_BYTES = 1_000;

  interface Route {
    void answer(Exchange request) throws IOException;
  }

  private final TreeConnection connection;
  private final Access access;
  private final Javalin http;

  /** Listens at once, or throws {@link InputException}. */
  public Gateway(Supplier<TreeClient> connect, GatewaySettings settings) {
    this.connection = new TreeConnection(connect);
    if (settings.signs()) {
      // A key that cannot be had must stop the gateway now, and not fail its first write.
      var unused = connection.client().writer();
    }
    this.access = new Access(settings, connection);
    try {
      http =
          Javalin.create(config -> configure(config, settings))
              .start(settings.listen().host(), settings.listen().port());
    } catch (JavalinException e) {
      throw new InputException(
          "Cannot listen on %s:%d. Stop the program that has the port, or choose another with"
              + " --listen.",
          settings.listen().host(), settings.listen().port());
    }
  }

  /** Returns the fingerprint of the genesis that it trusts. */
  public Hash fingerprint() {
    return Trust.fingerprint(connection.roots());
  }

  public int port() {
    return http.port();
  }

  /** Returns a code for the console's link, which works once. */
  public String issueLoginCode() {
    return access.login().issueCode();
  }

  private static void login(Exchange request) throws IOException {
    String code = Json.text(Contract.checked(request.body(LOGIN_BYTES), "Login"), "code");
    request.reply(
        Json.object()
            .put(
                "session",
                request
                    .access()
                    .login()
                    .redeem(code)
                    .orElseThrow(
                        () ->
                            new HttpResponseException(
                                401, "That link has been used, or has expired."))));
  }

  /** Returns the API by method and path, as "GET /v1/get". */
  static Map<String, Route> routes(GatewaySettings settings) {
    StreamRoutes streams = new StreamRoutes(settings.imports());

    Map<String, Route> routes = new TreeMap<>();
    routes.put("POST " + LOGIN, Gateway::login);
    routes.put("GET /v1/get", ReadRoutes::get);
    routes.put("GET /v1/values", ReadRoutes::values);
    routes.put("GET /v1/ls", PageRoutes::ls);
    routes.put("GET /v1/history", PageRoutes::history);
    routes.put("GET /v1/diff", PageRoutes::diff);
    routes.put("GET /v1/ics23", ReadRoutes::ics23);
    routes.put("POST /v1/verify", ReadRoutes::verify);
    routes.put("POST /v1/put", WriteRoutes::put);
    routes.put("POST /v1/del", WriteRoutes::del);
    routes.put("POST /v1/run", WriteRoutes::run);
    routes.put("POST /v1/txn", WriteRoutes::txn);
    routes.put("GET /v1/result", WriteRoutes::result);
    JobRoutes jobs = new JobRoutes();
    routes.put("GET /v1/functions", JobRoutes::functions);
    routes.put("POST /v1/jobs", jobs::submit);
    routes.put("GET /v1/jobs", JobRoutes::list);
    routes.put("GET /v1/job", jobs::show);
    routes.put("POST /v1/job/cancel", JobRoutes::cancel);
    routes.put("GET /v1/watch", streams::watch);
    routes.put("POST /v1/import", streams::importRows);
    routes.put("GET /v1/export", streams::exportRows);
    routes.put("POST /v1/relay/newest", RelayRoutes::newest);
    routes.put("GET /v1/relay/header", RelayRoutes::header);
    routes.put("GET /v1/relay/handovers", RelayRoutes::handovers);
    routes.put("POST /v1/relay/page", RelayRoutes::page);
    routes.put("POST /v1/relay/envelope", RelayRoutes::envelope);
    routes.put("GET /v1/proof", StatusRoutes::proof);
    routes.put("GET /v1/status", new HealthRoute(settings.signs()));
    routes.put("GET /v1/blocks", StatusRoutes::blocks);
    routes.put("GET /v1/directory", StatusRoutes::directory);
    routes.put("GET /v1/cases", CaseRoutes::list);
    routes.put("GET /v1/case", CaseRoutes::show);
    routes.put("GET /v1/verdict", CaseRoutes::verdict);
    return routes;
  }

  static ObjectNode failure(Exception e) {
    return Json.object().put("error", e.getMessage()).setAll(Failures.toJson(e));
  }

  private void configure(JavalinConfig config, GatewaySettings settings) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.http.prefer405over404 = true;
    config.jetty.modifyHttpConfiguration(limits -> limits.setRequestHeaderSize(HEADER_BYTES));
    config.jetty.modifyServer(server -> server.setErrorHandler(Gateway::refuseUnread));
    config.routes.before(access::checkSite);
    routes(settings)
        .forEach(
            (name, route) -> {
              String method = name.substring(0, name.indexOf(' '));
              String path = name.substring(method.length() + 1);
              JsonNode operation = Contract.operation(method, path);
              config.routes.addHttpHandler(
                  method.equals("GET") ? HandlerType.GET : HandlerType.POST,
                  path,
                  request -> {
                    request.attribute(ROUTE, path);
                    if (operation.has("security")) {
                      access.checkToken(request);
                      access.checkSigns();
                    } else if (!path.equals(LOGIN)) {
                      access.checkRead(request);
                    }
                    Contract.checkQuery(operation, request);
                    route.answer(new Exchange(request, connection.client(), connection, access));
                  });
            });
    config.routes.options(RelayRoutes.PREFIX + "*", preflight -> preflight.status(204));
    // That page must also work from a disk, so it has its own, stricter policy inside it.
    config.routes.after(
        "/verify.html",
        request -> request.header("Content-Security-Policy", "frame-ancestors 'none'"));
    serve(config, "/verify.html", "console/verify.html");
    observe(config);
    serve(config, "/", "console/index.html");
    serve(config, "/openapi.json", "openapi.json");
    FILES.forEach(file -> serve(config, "/" + file, "console/" + file));

    config.routes.exception(
        HttpResponseException.class,
        (e, request) -> Exchange.reply(request, e.getStatus(), failure(e)));
    Map.<Class<? extends RuntimeException>, Integer>of(
            InputException.class,
            400,
            JudgeClient.Refusal.class,
            404,
            RejectedException.class,
            409,
            UnfinishedException.class,
            424,
            NotKeptException.class,
            410,
            VerificationFailedException.class,
            502,
            VerificationException.class,
            502,
            UnreachableException.class,
            503,
            OutcomeUnknownException.class,
            504)
        .forEach(
            (type, status) ->
                config.routes.exception(
                    type, (e, request) -> Exchange.reply(request, status, failure(e))));
    config.routes.exception(
        Exception.class,
        (e, request) -> {
          if (!request.res().isCommitted()) {
            LOG.warn("A request failed: {}", e.toString());
            Exchange.reply(
                request, 500, Json.object().put("error", "The gateway failed. Its log says why."));
          }
        });
  }

  /** Answers in JSON when Jetty refuses a request before any route sees it. */
  private static boolean refuseUnread(Request request, Response response, Callback done) {
    boolean isTooLong =
        response.getStatus() == HttpStatus.URI_TOO_LONG_414
            || response.getStatus() == HttpStatus.REQUEST_HEADER_FIELDS_TOO_LARGE_431;
    String why =
        isTooLong
            ? "The URL and the headers have more than "
                + HEADER_BYTES
                + " bytes, which is the limit. Ask for fewer keys at a time."
            : response.getStatus() == HttpStatus.BAD_REQUEST_400
                ? "The request is not well-formed HTTP. See that its URL is percent-encoded."
                : HttpStatus.getMessage(response.getStatus()) + ".";
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, "application/json");
    Content.Sink.write(response, true, Json.object().put("error", why).toString(), done);
    return true;
  }

  private void observe(JavalinConfig config) {
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(meters);
    Gauge.builder(
            "quorate.gateway.verified.height",
            () -> Math.max(0, connection.client().main().light().profile().seenHeight() - 1))
        .register(meters);
    config.requestLogger.http(
        (request, millis) ->
            Optional.ofNullable(request.<String>attribute(ROUTE))
                .ifPresent(
                    route ->
                        meters
                            .timer(
                                "quorate.gateway.requests",
                                "route",
                                route,
                                "status",
                                Integer.toString(request.statusCode()))
                            .record((long) (1e6 * millis), TimeUnit.NANOSECONDS)));
    config.routes.get(
        "/metrics",
        request ->
            request
                .contentType("text/plain; version=0.0.4; charset=utf-8")
                .result(meters.scrape()));
    config.routes.get(
        "/health",
        request -> {
          // A load balancer has no token, and learns only whether the gateway serves.
          ObjectNode answer;
          try {
            TreeClient tree = connection.client();
            var heights =
                tree.shards()
                    .each(
                        tree.shards().numbers(), shard -> tree.shards().get(shard).read().height());
            answer = Json.object().put("height", heights.get(tree.main().shard())).put("ok", true);
          } catch (QuorateException e) {
            answer = failure(e).put("ok", false);
          }
          Exchange.reply(
              request,
              answer.path("ok").asBoolean() ? 200 : 503,
              access.mayRead(request) ? answer : answer.retain("ok"));
        });
  }

  private static void serve(JavalinConfig config, String path, String resource) {
    byte[] content = Contract.resource(resource);
    String media = requireNonNull(MEDIA.get(resource.substring(resource.lastIndexOf('.') + 1)));
    config.routes.get(path, request -> request.contentType(media).result(content));
  }

  @Override
  public void close() {
    connection.close();
    http.stop();
  }
}
