package io.quorate.proxy.rpc;

import static java.net.HttpURLConnection.HTTP_BAD_GATEWAY;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.runtime.Deadline;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** The transport over HTTP. */
public final class HttpTransport implements Transport {
  private static final MediaType JSON = MediaType.get("application/json");

  private static final MediaType BINARY = MediaType.get("application/octet-stream");

  private interface Reading<T> {
    T of(Response response) throws IOException;
  }

  private static final String AUTHORIZATION = "Authorization";
  private static final int LINE_BYTES = 200_000;

  private final OkHttpClient http;
  private final RpcCredentials credentials;

  /** Setting TLS up takes longer than a whole read, so it is done only if an address needs it. */
  public HttpTransport(List<NodeAddress> addresses, RpcCredentials credentials) {
    this.credentials = credentials;
    OkHttpClient.Builder builder =
        new OkHttpClient.Builder()
            .followRedirects(false)
            .socketFactory(new NoDelaySockets())
            .connectTimeout(Duration.ZERO)
            .readTimeout(Duration.ZERO)
            .writeTimeout(Duration.ZERO)
            .connectionPool(new ConnectionPool(256, 1, TimeUnit.MINUTES));
    if (addresses.stream().noneMatch(NodeAddress::isSecure)) {
      builder.connectionSpecs(List.of(ConnectionSpec.CLEARTEXT));
    } else {
      credentials.secure(builder);
    }
    http = builder.build();
  }

  @Override
  public JsonNode post(NodeAddress address, JsonNode body, Deadline deadline) {
    Request.Builder request =
        new Request.Builder()
            .url(address.url())
            .post(RequestBody.create(body.toString().getBytes(UTF_8), JSON));
    credentials.authorization(address).ifPresent(value -> request.header(AUTHORIZATION, value));
    return exchange(
            address,
            clientFor(address),
            request.build(),
            deadline,
            response -> read(response, Limits.REPLY_BYTES, "a node's RPC port"))
        .json();
  }

  /** A Judge's reads are often public, so it sees a credential only once it has asked for one. */
  @Override
  public Reply call(
      NodeAddress address,
      String path,
      Map<String, String> query,
      @Nullable Bytes body,
      int limit,
      Deadline deadline) {
    HttpUrl.Builder url = address.url().newBuilder().addPathSegments(path);
    query.forEach(url::addQueryParameter);
    Request.Builder request = new Request.Builder().url(url.build());
    OkHttpClient client =
        clientFor(address)
            .newBuilder()
            .authenticator(
                (route, challenge) ->
                    credentials
                        .authorization(address)
                        .filter(unused -> challenge.request().header(AUTHORIZATION) == null)
                        .map(
                            value ->
                                challenge
                                    .request()
                                    .newBuilder()
                                    .header(AUTHORIZATION, value)
                                    .build())
                        .orElse(null))
            .build();
    if (body != null) {
      // A proxy that wants a password may hang up on a long body, so it must be able to ask first.
      credentials
          .authorization(address)
          .ifPresent(unused -> request.header("Expect", "100-continue"));
      request.post(RequestBody.create(body.toArray(), BINARY));
    }
    return exchange(
        address,
        client,
        request.build(),
        deadline,
        response -> read(response, limit, "a Judge's port"));
  }

  /** An aggregator is shown no credential. */
  @Override
  public JsonNode lines(
      NodeAddress address,
      String path,
      JsonNode body,
      Duration silence,
      Deadline deadline,
      Consumer<JsonNode> each) {
    Request request =
        new Request.Builder()
            .url(address.url().newBuilder().addPathSegments(path).build())
            .post(RequestBody.create(body.toString().getBytes(UTF_8), JSON))
            .build();
    return exchange(
        address,
        clientFor(address).newBuilder().connectTimeout(silence).readTimeout(silence).build(),
        request,
        deadline,
        response -> {
          if (response.code() != 200) {
            throw new NodeFailure(
                "It says: "
                    + Printable.brief(
                        read(response, LINE_BYTES, "an aggregator's port")
                            .json()
                            .path("error")
                            .asText("HTTP " + response.code())),
                false);
          }
          while (true) {
            String text = response.body().source().readUtf8LineStrict(LINE_BYTES);
            JsonNode line = Json.parse(text.getBytes(UTF_8));
            if (line.has("end")) {
              return line;
            }
            if (!text.isEmpty()) {
              each.accept(line);
            }
          }
        });
  }

  private OkHttpClient clientFor(NodeAddress address) {
    return ForwardProxy.of(address, System::getenv)
        .map(
            chain -> {
              OkHttpClient.Builder client = http.newBuilder();
              chain.applyTo(client);
              return client.build();
            })
        .orElse(http);
  }

  private static Reply read(Response response, int limit, String expected) throws IOException {
    byte[] reply = response.body().byteStream().readNBytes(limit + 1);
    if (reply.length > limit) {
      throw new NodeFailure(
          "Its reply has more than " + limit + " bytes, which is the limit.", false);
    }
    try {
      return new Reply(response.code(), Json.parse(reply));
    } catch (InputException notJson) {
      throw new NodeFailure(
          response.code() == HTTP_BAD_GATEWAY
              ? "Its reverse proxy answered HTTP 502. Is the server behind that running?"
              : "It answered HTTP " + response.code() + " without JSON. Is that " + expected + "?",
          false);
    }
  }

  /** Names the forward proxy in a failure, as that may be its cause. */
  private static <T> T exchange(
      NodeAddress address,
      OkHttpClient client,
      Request request,
      Deadline deadline,
      Reading<T> reading) {
    try {
      return exchange(client, request, deadline, reading);
    } catch (NodeFailure e) {
      throw ForwardProxy.of(address, System::getenv)
          .map(
              chain ->
                  new NodeFailure(
                      e.getMessage() + " It was asked through " + chain + ".", e.isPassing()))
          .orElse(e);
    }
  }

  private static <T> T exchange(
      OkHttpClient client, Request request, Deadline deadline, Reading<T> reading) {
    Call call = client.newCall(request);
    call.timeout().timeout(Math.max(1, deadline.remaining().toMillis()), TimeUnit.MILLISECONDS);
    try (Response response = call.execute()) {
      if (response.code() == 401) {
        throw new NodeFailure(whyUnauthorized(response.request()), false);
      }
      return reading.of(response);
    } catch (UnknownHostException e) {
      throw new NodeFailure("No address is known for that host name.", false);
    } catch (ConnectException e) {
      throw new NodeFailure("Nothing accepts connections there. Is it running?", false);
    } catch (java.net.ProtocolException e) {
      throw new NodeFailure("It does not speak HTTP. Is that the right port?", false);
    } catch (SSLPeerUnverifiedException e) {
      throw new NodeFailure(
          "Its certificate is not for the name "
              + request.url().host()
              + ". Use the name that it was made for.",
          false);
    } catch (SSLHandshakeException e) {
      throw new NodeFailure(
          "Its certificate is not trusted. If it has an authority of its own, give that with --ca"
              + " FILE. "
              + Printable.brief(String.valueOf(e.getMessage())),
          false);
    } catch (InterruptedIOException e) {
      throw new NodeFailure("It did not answer in time.", false);
    } catch (IOException | IllegalArgumentException e) {
      // OkHttp throws the second for a header that it cannot parse.
      throw new NodeFailure(
          "The connection failed: " + Printable.brief(String.valueOf(e.getMessage())), false);
    }
  }

  private static String whyUnauthorized(Request sent) {
    if (!sent.isHttps()) {
      return "It wants a user and password, which Quorate sends over https only.";
    }
    return sent.header(AUTHORIZATION) == null
        ? "It wants a user and password. Give them with 'quorate trust --credential FILE --for "
            + sent.url().resolve("/")
            + "'."
        : "It refused your user and password. Ask its operator to add your login, and check that"
            + " you gave the password and not its hash.";
  }

  @Override
  public void close() {
    http.connectionPool().evictAll();
  }
}
