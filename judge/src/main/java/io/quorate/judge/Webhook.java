package io.quorate.judge;

import io.quorate.proxy.rpc.NodeAddress;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts the docket's alerts in order, each until it is taken. */
final class Webhook implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  private final Docket docket;
  private final URI target;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();
  private final Thread thread = new Thread(this::run, "quorate-webhook");

  Webhook(Docket docket, NodeAddress target) {
    this.docket = docket;
    this.target = target.url().uri();
    thread.setDaemon(true);
    thread.start();
  }

  private void run() {
    try {
      for (Duration pause = POLL; ; Thread.sleep(pause.toMillis())) {
        try {
          for (Optional<Docket.Alert> alert = docket.oldestAlert();
              alert.isPresent();
              alert = docket.oldestAlert()) {
            post(alert.get().body());
            docket.remove(alert.get());
          }
          pause = POLL;
        } catch (IOException | RuntimeException e) {
          // The URL is left out, as it often holds a secret.
          LOG.warn("The webhook did not take an alert, which will be sent again: {}", e.toString());
          pause = Collections.min(List.of(pause.multipliedBy(4), LONGEST_PAUSE));
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private void post(String body) throws IOException, InterruptedException {
    HttpResponse<InputStream> response =
        http.send(
            HttpRequest.newBuilder(target)
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofInputStream());
    response.body().close();
    if (response.statusCode() / 100 != 2) {
      throw new IOException("it answered HTTP " + response.statusCode());
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
