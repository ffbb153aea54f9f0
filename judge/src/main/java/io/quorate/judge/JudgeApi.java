package io.quorate.judge;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Release;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import java.time.InstantSource;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the Judge's routes do, apart from HTTP. docs/disputes.md lists them. */
public final class JudgeApi implements AutoCloseable {
  final Docket docket;
  private final Judge judge;

  public JudgeApi(JudgeSettings settings, InstantSource clock) {
    docket = new Docket(settings.folder());
    try {
      judge = new Judge(docket, settings, clock);
    } catch (RuntimeException e) {
      docket.close();
      throw e;
    }
  }

  /**
   * Returns the HTTP status for a request that was refused, or nothing if the failure is the
   * Judge's own.
   */
  public static OptionalInt statusOf(Exception failure) {
    if (failure instanceof Judge.Dismissal dismissal) {
      return OptionalInt.of(dismissal.status);
    }
    return failure instanceof InputException || failure instanceof VerificationException
        ? OptionalInt.of(400)
        : OptionalInt.empty();
  }

  /** Says which rules it can run, and so judge. */
  public JsonNode release() {
    return Json.object()
        .put("release", Release.THIS.name())
        .put("rules", Release.THIS.newestRules());
  }

  public JsonNode report(Bytes evidence) {
    return judge.hear(evidence).toJson();
  }

  public JsonNode suspect(Bytes suspicion) {
    judge.hearSuspicion(suspicion);
    return Json.object().put("ok", true);
  }

  public JsonNode suspicions() {
    return Json.object().arrayNode().addAll(docket.suspicions());
  }

  /** Returns a page of the cases that match the filters chain, kind, status, after and below. */
  public JsonNode cases(Function<String, @Nullable String> filter) {
    String kind = filter.apply("kind");
    String status = filter.apply("status");
    if (kind != null && VerdictKind.of(kind).isEmpty()) {
      throw new InputException(
          "The kinds are %s.",
          Stream.of(VerdictKind.values()).map(VerdictKind::label).collect(joining(", ")));
    }
    if (status != null && !Set.of("open", "closed").contains(status)) {
      throw new InputException("A status is open or closed.");
    }
    long after = number(requireNonNullElse(filter.apply("after"), "0"));
    long below =
        Optional.ofNullable(filter.apply("below")).map(JudgeApi::number).orElse(Long.MAX_VALUE);
    return Json.object()
        .arrayNode()
        .addAll(
            docket.page(filter.apply("chain"), kind, status, after, below).stream()
                .map(Case::toJson)
                .toList());
  }

  public JsonNode show(String id) {
    return find(id).toJson();
  }

  public VerdictFile verdict(String id) {
    return docket.verdict(find(id).id());
  }

  Case find(String id) {
    return docket
        .find(number(id))
        .orElseThrow(() -> new Judge.Dismissal(404, "There is no case " + number(id) + "."));
  }

  private static long number(String id) {
    if (!id.matches("[0-9]{1,18}")) {
      throw new InputException("An id or a height is a number, not %s.", Printable.brief(id));
    }
    return Long.parseLong(id);
  }

  @Override
  public void close() {
    docket.close();
  }
}
