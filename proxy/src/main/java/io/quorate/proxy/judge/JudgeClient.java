package io.quorate.proxy.judge;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.UnreachableException;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Release;
import io.quorate.proxy.Environment;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.rpc.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Calls a Judge's API. What it says of a case is its word, until the verdict is verified. */
public final class JudgeClient implements AutoCloseable {
  public static final int PAGE_CASES = 100;

  /**
   * The status with which a Judge says that a report is sound, and yet proves and alleges nothing.
   */
  public static final int NO_CASE = 422;

  /** A transfer also gets a second for each megabyte that it may have. */
  private static final int BYTES_PER_SECOND = 1_000_000;

  private final NodeAddress address;
  private final Duration timeout;
  private final Transport transport;
  private final Environment environment;

  /** The Judge understood a request, and said no. */
  public static final class Refusal extends RuntimeException {
    private final int status;

    Refusal(int status, String reason) {
      super("The Judge says: " + Printable.brief(reason));
      this.status = status;
    }

    public int status() {
      return status;
    }
  }

  public JudgeClient(
      NodeAddress address, Duration timeout, RpcCredentials credentials, Environment environment) {
    this.environment = environment;
    this.address = address;
    this.timeout = timeout;
    this.transport = environment.network().connect(List.of(address), credentials);
  }

  /** Returns the case that the report opened or joined. */
  @CanIgnoreReturnValue
  public JsonNode submit(Bytes report) {
    return call("reports", Map.of(), report, Limits.REPLY_BYTES, report.size());
  }

  /** Returns the release that the Judge says it runs, or nothing if it is too old to say. */
  public Optional<Release> release() {
    try {
      JsonNode said = call("release", Map.of(), null, Limits.REPLY_BYTES, 0);
      return Optional.of(new Release(said.path("release").asText(), said.path("rules").asInt()));
    } catch (Refusal e) {
      if (e.status() != 404) {
        throw e;
      }
      return Optional.empty();
    }
  }

  public void suspect(Bytes suspicion) {
    var unused = call("suspicions", Map.of(), suspicion, Limits.REPLY_BYTES, 0);
  }

  public List<JsonNode> suspicions() {
    return call("suspicions", Map.of(), null, Limits.REPLY_BYTES, 0).valueStream().toList();
  }

  /**
   * Returns the first page of the cases that match, oldest first. The filters are chain, kind,
   * status and after.
   */
  public List<JsonNode> page(Map<String, String> filters) {
    return call("cases", filters, null, Limits.REPLY_BYTES, 0)
        .valueStream()
        .limit(PAGE_CASES)
        .toList();
  }

  public List<JsonNode> cases(Map<String, String> filters) {
    List<JsonNode> cases = new ArrayList<>(page(filters));
    for (int before = 0; cases.size() == before + PAGE_CASES; ) {
      before = cases.size();
      Map<String, String> later = new HashMap<>(filters);
      later.put("after", cases.get(before - 1).path("id").asText());
      page(later).stream()
          .filter(
              found -> found.path("id").asLong() > cases.get(cases.size() - 1).path("id").asLong())
          .forEachOrdered(cases::add);
    }
    return cases;
  }

  public JsonNode show(String id) {
    return call(caseAt(id), Map.of(), null, Limits.REPLY_BYTES, 0);
  }

  public VerdictFile verdict(JsonNode found) {
    long size = Math.max(0, Math.min(found.path("evidenceBytes").asLong(), Limits.EVIDENCE_BYTES));
    return VerdictFile.parse(
        call(
            caseAt(found.path("id").asText()) + "/verdict",
            Map.of(),
            null,
            Limits.VERDICT_BYTES,
            size));
  }

  private static String caseAt(String id) {
    if (!id.matches("[0-9]{1,18}")) {
      throw new InputException(
          "A case's id is a number, as 'quorate judge cases' prints it, not %s.",
          Printable.brief(id));
    }
    return "cases/" + id;
  }

  private JsonNode call(
      String path, Map<String, String> query, @Nullable Bytes body, int limit, long size) {
    try {
      Transport.Reply reply =
          transport.call(
              address,
              "v1/" + path,
              query,
              body,
              limit,
              environment.deadline(timeout.plusSeconds(size / BYTES_PER_SECOND)));
      String error = reply.json().path("error").asText("HTTP " + reply.status());
      if (reply.status() == 429 || reply.status() >= 500) {
        throw new NodeFailure("It says: " + Printable.brief(error), true);
      }
      if (reply.status() != 200) {
        throw new Refusal(reply.status(), error);
      }
      return reply.json();
    } catch (NodeFailure e) {
      throw new UnreachableException(
          "The Judge at " + address + " did not answer. " + e.getMessage());
    }
  }

  @Override
  public void close() {
    transport.close();
  }
}
