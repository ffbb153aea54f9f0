package io.quorate.evidence.state;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Hash;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobOutcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A job as one signed state has it. */
public final class ProvedJob {
  private final ProvedState state;
  private final JobRecord record;

  private ProvedJob(ProvedState state, Leaf leaf) {
    this.state = state;
    this.record = JobRecord.read(leaf);
  }

  /** Returns the job, or empty if the state is proved to have none with that id. */
  public static Optional<ProvedJob> find(ProvedState state, CommandId id) {
    return Optional.ofNullable(state.leaf(SystemKeys.jobId(id)))
        .map(JobRecord::number)
        .map(SystemKeys::job)
        .map(state::leaf)
        .map(leaf -> new ProvedJob(state, leaf));
  }

  /** Returns the newest jobs and all that are pending, the newest first. */
  public static List<ProvedJob> newest(ProvedState state, int count) {
    long last = JobRecord.number(state.leaf(SystemKeys.LAST_JOB));
    List<Range> ranges =
        new ArrayList<>(
            List.of(
                new Range(
                    SystemKeys.job(Math.max(0, last - count + 1)), SystemKeys.job(last + 1))));
    state
        .under(SystemKeys.JOB_QUEUE)
        .forEach(queued -> ranges.add(Range.only(SystemKeys.job(SystemKeys.numberIn(queued)))));
    return state.leaves(Ranges.union(ranges)).stream()
        .map(leaf -> new ProvedJob(state, leaf))
        .sorted(Comparator.comparingLong(job -> -job.definition().number()))
        .toList();
  }

  public ProvedState state() {
    return state;
  }

  public JobRecord record() {
    return record;
  }

  public JobDefinition definition() {
    return record.definition();
  }

  public Expression.Call call() {
    return definition().call(state.attachment(SystemKeys.jobCall(definition().number())));
  }

  /** Returns the outcome, if a quorum has agreed on one. */
  public Optional<JobOutcome> outcome() {
    return record
        .outcome()
        .map(
            agreed ->
                JobOutcome.decode(state.attachment(SystemKeys.jobOutcome(definition().number()))));
  }

  /** Returns why it has ended without a result, if it has. */
  public Optional<Failure> failure() {
    return switch (record.status()) {
      case PENDING, DONE -> Optional.empty();
      case FAILED -> outcome().map(JobOutcome::failure);
      case CANCELLED -> Optional.of(Failure.of(Code.JOB_CANCELLED));
      case EXPIRED -> Optional.of(Failure.of(Code.JOB_EXPIRED));
    };
  }

  /** Returns how many validators have voted, whatever for. */
  public int votes() {
    return state.leaves(Ranges.of(SystemKeys.jobVotes(definition().number()))).size();
  }

  /** Returns how many pending jobs were submitted before it. */
  public long pendingBefore() {
    return state.under(SystemKeys.JOB_QUEUE).stream()
        .filter(queued -> SystemKeys.numberIn(queued) < definition().number())
        .count();
  }

  /** Returns what its record alone says. */
  public ObjectNode summary() {
    JobDefinition job = definition();
    ObjectNode json =
        Json.object()
            .put("id", job.id().toString())
            .put("status", record.status().label())
            .put("signer", job.signer().toString())
            .put("function", job.function().name())
            .put("code", job.function().code().toString())
            .put("input", job.inputHeight())
            .put("inputRoot", job.inputRoot().toString())
            .put("submittedAt", job.time().toString())
            .put("deadline", job.deadline().toString())
            .put("fuelLimit", job.fuel());
    job.out().ifPresent(key -> json.put("out", key.toString()));
    if (!record.isPending()) {
      json.put("endedHeight", record.endedHeight()).put("endedAt", record.endedTime().toString());
    }
    record.outcome().ifPresent(agreed -> json.put("fuel", agreed.fuel()));
    record.unwritten().ifPresent(failure -> json.put("unwritten", failure.code()));
    return json;
  }

  /** Returns all of it. Stored receipts are compared with this, so a change needs a new version. */
  public ObjectNode toJson() {
    ObjectNode json = summary().put("call", call().toString());
    outcome()
        .ifPresent(
            outcome -> {
              outcome.arguments().stream()
                  .map(Hash::toString)
                  .forEach(json.putArray("argumentHashes")::add);
              Failure failure = outcome.failure();
              if (failure == null) {
                Json.putValue(json, "value", outcome.result());
              } else {
                json.putObject("failure")
                    .put("code", failure.code())
                    .put("subject", failure.subject())
                    .put("number", failure.number());
              }
            });
    return json;
  }
}
