package io.quorate.client;

import io.quorate.protocol.Hash;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.TypedText;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A call to run as a job. It is immutable: each method returns a new one.
 *
 * <pre>{@code
 * Job job = quorate.runJob(JobRequest.of("route(depots/north, \"200\")").out("plans/monday"));
 * }</pre>
 */
public final class JobRequest {
  private final JobStatement.Submit submit;
  private final Command terms;

  private JobRequest(JobStatement.Submit submit, Command terms) {
    this.submit = submit;
    this.terms = terms;
  }

  /** Takes the call of a deployed function, whose arguments are keys and quoted values. */
  public static JobRequest of(String call) {
    return new JobRequest(new JobStatement.Submit(TypedText.call(call)), Command.of());
  }

  /** Has the result stored at a key, with the signer's rights. */
  public JobRequest out(String key) {
    return new JobRequest(
        new JobStatement.Submit(
            submit.call(), Optional.of(KeyPath.parse(key)), submit.fuel(), submit.seconds()),
        terms);
  }

  /** Sets the most work that it may do. The default is 10^12, which lasts for some minutes. */
  public JobRequest fuel(long most) {
    return new JobRequest(
        new JobStatement.Submit(submit.call(), submit.out(), most, submit.seconds()), terms);
  }

  /** Sets how long the validators have to agree on its outcome. The default is 6 hours. */
  public JobRequest deadline(Duration span) {
    return new JobRequest(
        new JobStatement.Submit(submit.call(), submit.out(), submit.fuel(), span.toSeconds()),
        terms);
  }

  /**
   * Names the request. For at least 24 hours, a repeat by the same signing key gets the first job,
   * and submits no other.
   */
  public JobRequest requestId(String id) {
    return new JobRequest(submit, terms.withRequestId(id));
  }

  /**
   * States which code is meant, as a SHA-256 in hex. Without this, it is the code that the profile
   * last used.
   */
  public JobRequest code(String hash) {
    return new JobRequest(
        submit, terms.withTerms(CallTerms.NONE.meaning(submit.call().name(), Hash.parse(hash))));
  }

  Command command() {
    return new Command(
        List.of(), List.of(submit), List.of(), Command.AUTOMATIC, terms.requestId(), terms.terms());
  }

  @Override
  public String toString() {
    return submit.toString();
  }
}
