package io.quorate.cli.disputes;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.cli.common.Report;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.Printable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Prints a verdict's findings. They may be a Judge's word, so all of it is shown as plain text. */
final class Findings {
  private Findings() {}

  static void show(JsonNode summary, Report report) {
    summary.propertyStream().forEach(field -> report.json().set(field.getKey(), field.getValue()));
    report.line("KIND", text(summary, "kind"));
    VerdictKind.of(summary.path("kind").asText())
        .ifPresent(kind -> report.text("FINDING", kind.finding()));
    report.line("CHAIN", text(summary, "chain"));
    report.line("HEIGHT", text(summary, "height"));
    report.line("CONVICTED", convicted(summary));
    JsonNode right = summary.path("right");
    List<String> shown =
        Stream.of("resultsHash", "nextValidatorsHash")
            .filter(
                field ->
                    summary
                        .path("wrong")
                        .valueStream()
                        .anyMatch(wrong -> !wrong.path(field).equals(right.path(field))))
            .toList();
    if (!right.isMissingNode()) {
      report.line("RIGHT", outputs(right, shown));
    }
    summary.path("wrong").forEach(wrong -> report.line("WRONG", outputs(wrong, shown)));
    summary
        .path("headers")
        .forEach(
            header ->
                report.line(
                    "HEADER",
                    text(header, "hash")
                        + " in round "
                        + text(header, "round")
                        + ", signed by "
                        + list(header, "signedBy")));
    if (summary.has("job")) {
      JsonNode job = summary.path("job");
      report.line(
          "JOB", text(job, "id") + ", of " + text(job, "function") + " " + text(job, "code"));
      Optional.ofNullable(job.get("right"))
          .ifPresent(outcome -> report.line("RIGHT", outcome(outcome)));
      job.path("wrong").forEach(outcome -> report.line("WRONG", outcome(outcome)));
    }
    if (summary.has("differingCommand")) {
      JsonNode command = summary.path("differingCommand");
      report.line(
          "COMMAND",
          text(command, "text")
              + " (command "
              + text(command, "index")
              + " of transaction "
              + text(command, "transaction")
              + ")");
    }
    for (var line :
        List.of(
            Map.entry("KEYS", "differingKeys"),
            Map.entry("SILENT", "silent"),
            Map.entry("REPORTERS", "reportedBy"))) {
      if (!summary.path(line.getValue()).isEmpty()) {
        report.line(line.getKey(), list(summary, line.getValue()));
      }
    }
  }

  static String convicted(JsonNode summary) {
    return summary.path("convicted").isEmpty() ? "nobody" : list(summary, "convicted");
  }

  static String text(JsonNode json, String field) {
    return Printable.of(json.path(field).asText());
  }

  private static String outputs(JsonNode outputs, List<String> alsoShown) {
    return text(outputs, "appHash")
        + alsoShown.stream()
            .map(field -> ", " + field + " " + text(outputs, field))
            .collect(joining())
        + (outputs.path("signedBy").isEmpty() ? "" : ", signed by " + list(outputs, "signedBy"))
        + (outputs.path("claimedBy").isEmpty() ? "" : ", claimed by " + list(outputs, "claimedBy"));
  }

  private static String outcome(JsonNode outcome) {
    return text(outcome, "outcome")
        + " with "
        + text(outcome, "fuel")
        + " fuel"
        + (outcome.path("votedBy").isEmpty() ? "" : ", voted for by " + list(outcome, "votedBy"));
  }

  private static String list(JsonNode json, String field) {
    return json.path(field)
        .valueStream()
        .map(JsonNode::asText)
        .map(Report::word)
        .collect(joining(" "));
  }
}
