package io.quorate.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.HttpResponseException;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.TypedText;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.tree.JobClient;
import io.quorate.proxy.tree.TreeClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** The routes of jobs, and the list of the functions that they can run. */
final class JobRoutes {
  /** A request may wait this long for a job to end. Each that does keeps a thread. */
  private static final int MOST_WAIT_SECONDS = 60;

  private static final int MOST_WAITING = 64;

  private final Semaphore waiting = new Semaphore(MOST_WAITING);

  static void functions(Exchange request) {
    ProvedState state = request.consistency().stateOf(request.chain());
    ObjectNode answer = Answers.proved(state);
    answer.putArray("functions").addAll(state.functions().stream().map(Answers::function).toList());
    request.reply(answer);
  }

  static void list(Exchange request) {
    Collection<ProvedState> states = request.tree().everyShard(request.consistency());
    ObjectNode answer = Answers.proved(states);
    answer
        .putArray("jobs")
        .addAll(
            request
                .tree()
                .jobClient()
                .list(states, request.limit(20, JobClient.MOST_LISTED))
                .stream()
                .map(ProvedJob::summary)
                .toList());
    request.reply(answer);
  }

  void submit(Exchange request) throws IOException {
    JsonNode body = Contract.checked(request.body(WriteRoutes.BODY_BYTES), "Job");
    Duration wait = patience(request);
    var unused = request.flag("receipt");
    Command command =
        Command.of(
                new JobStatement.Submit(
                    TypedText.call(Json.text(body, "call")),
                    Optional.of("out")
                        .filter(body::has)
                        .map(field -> KeyPath.parse(Json.text(body, field))),
                    body.has("fuel") ? Json.number(body, "fuel") : JobStatement.Submit.USUAL_FUEL,
                    body.has("deadlineSeconds")
                        ? Json.number(body, "deadlineSeconds")
                        : JobStatement.Submit.USUAL_DEADLINE.toSeconds()))
            .withTerms(WriteRoutes.terms(body));
    TreeClient client = request.client();
    answer(
        request,
        client.jobClient().submittedBy(client.writer().write(request.named(command))),
        wait);
  }

  void show(Exchange request) {
    Duration wait = patience(request);
    answer(request, find(request.tree(), request.text("id"), request.consistency()), wait);
  }

  static void cancel(Exchange request) throws IOException {

    String id = Json.text(Contract.checked(request.body(1_000), "JobId"), "id");
    JobClient jobs = request.client().jobClient();
    jobs.cancel(find(request.client(), id, ReadConsistency.LINEARIZABLE)).orThrow();
    request.reply(Answers.job(jobs.get(id)));
  }

  private static ProvedJob find(TreeClient tree, String id, ReadConsistency consistency) {
    return tree.jobClient()
        .find(id, consistency)
        .orElseThrow(
            () -> new HttpResponseException(404, Failure.of(Code.NO_SUCH_JOB, id, 0).message()));
  }

  private static Duration patience(Exchange request) {
    long seconds = request.number("wait").orElse(0L);
    if (seconds < 0 || seconds > MOST_WAIT_SECONDS) {
      throw new InputException("wait must be from 0 to %d seconds.", MOST_WAIT_SECONDS);
    }
    return Duration.ofSeconds(seconds);
  }

  /** If too many requests wait already, this one gets the job as it is, and can ask again. */
  private void answer(Exchange request, ProvedJob found, Duration wait) {
    ProvedJob job = found;
    if (waiting.tryAcquire()) {
      try {
        job = request.client().jobClient().await(found, wait, pending -> {});
      } finally {
        waiting.release();
      }
    }
    reply(request, job);
  }

  private static void reply(Exchange request, ProvedJob job) {
    ObjectNode answer = request.withReceipt(Answers.job(job), () -> Receipts.ofJob(job));
    job.failure()
        .or(job.record()::unwritten)
        .ifPresentOrElse(
            failure -> request.refuse(409, answer, failure.message()),
            () -> Exchange.reply(request.http(), job.record().isPending() ? 202 : 200, answer));
  }
}
