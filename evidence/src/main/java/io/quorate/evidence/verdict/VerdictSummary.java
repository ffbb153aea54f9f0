package io.quorate.evidence.verdict;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.dispute.Alarm;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.tx.JobOutcome;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Writes a verdict's findings as JSON. Stored verdicts are compared with this, so a change needs a
 * new version.
 */
final class VerdictSummary {
  private static final int COMMAND_CHARACTERS = 200;

  private final Roster roster;
  private final Map<String, PublicKey> named = new TreeMap<>();

  VerdictSummary(Roster roster) {
    this.roster = roster;
  }

  ObjectNode of(
      Verdict verdict,
      CheckedEvidence checked,
      Optional<Transition> step,
      Optional<JobDispute> job) {
    VerifiedHeader block = verdict.block();
    ObjectNode json =
        Json.object()
            .put("kind", verdict.kind().label())
            .put("chain", block.header().getChainId())
            .put("height", block.height())
            .put("block", block.hash().toString());
    names(json, "convicted", verdict.convicted());
    step.ifPresent(judged -> step(json, judged, checked.alarms()));
    job.ifPresent(judged -> job(json.putObject("job"), judged));
    checked
        .rival()
        .ifPresent(
            rival -> {
              ArrayNode headers = json.putArray("headers");
              for (VerifiedHeader header : List.of(block, rival)) {
                names(
                    headers
                        .addObject()
                        .put("hash", header.hash().toString())
                        .put("round", header.signed().getCommit().getRound()),
                    "signedBy",
                    header.signerKeys());
              }
            });
    ObjectNode keys = json.putObject("publicKeys");
    named.forEach((name, key) -> keys.put(name, key.toString()));
    return json;
  }

  private void step(ObjectNode json, Transition step, List<Alarm> alarms) {
    step.right().ifPresent(right -> outputs(json.putObject("right"), right, step));
    ArrayNode wrong = json.putArray("wrong");
    step.wrong().forEach(outputs -> outputs(wrong.addObject(), outputs, step));
    names(json, "reportedBy", alarms.stream().map(Alarm::signer).toList());
    names(json, "silent", step.silent());
    step.difference()
        .ifPresent(
            difference -> {
              ArrayNode keys = json.putArray("differingKeys");
              difference.keys().forEach(key -> keys.add(key.key().toString()));
              difference
                  .first()
                  .ifPresent(
                      first ->
                          json.putObject("differingCommand")
                              .put("transaction", first.transaction())
                              .put("index", first.index())
                              .put("text", beginning(first.command().toString())));
            });
  }

  private void job(ObjectNode json, JobDispute dispute) {
    JobDefinition job = dispute.definition();
    json.put("id", job.id().toString())
        .put("function", job.function().name())
        .put("code", job.function().code().toString())
        .put("input", job.inputHeight());
    dispute.right().ifPresent(right -> outcome(json.putObject("right"), right, dispute));
    ArrayNode wrong = json.putArray("wrong");
    dispute.wrong().forEach(outcome -> outcome(wrong.addObject(), outcome, dispute));
  }

  private void outcome(ObjectNode json, JobOutcome.Summary outcome, JobDispute dispute) {
    names(
        json.put("outcome", outcome.digest().toString()).put("fuel", outcome.fuel()),
        "votedBy",
        dispute.voters(outcome));
  }

  private void outputs(ObjectNode json, Outputs outputs, Transition step) {
    json.put("appHash", outputs.appHash().toString())
        .put("resultsHash", outputs.results().toString())
        .put("nextValidatorsHash", outputs.nextValidators().toString());
    names(json, "signedBy", step.headerSigners(outputs));
    names(json, "claimedBy", step.claimers(outputs));
  }

  private void names(ObjectNode json, String field, List<PublicKey> keys) {
    keys.forEach(key -> named.put(roster.nameOf(key), key));
    keys.stream().map(roster::nameOf).distinct().sorted().forEach(json.putArray(field)::add);
  }

  private static String beginning(String text) {
    return text.codePointCount(0, text.length()) <= COMMAND_CHARACTERS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, COMMAND_CHARACTERS)) + "...";
  }
}
