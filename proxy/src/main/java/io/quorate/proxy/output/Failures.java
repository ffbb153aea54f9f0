package io.quorate.proxy.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.NotKeptException;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.RejectedException;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;

/** The facts of a failure, for programs. */
public final class Failures {
  private Failures() {}

  public static ObjectNode toJson(Throwable failure) {
    ObjectNode json = Json.object();
    if (failure instanceof VerificationFailedException failed) {
      json.put("rule", failed.rule().name());
    } else if (failure instanceof VerificationException broken) {
      json.put("rule", broken.rule().name());
    } else if (failure instanceof RejectedException rejected) {
      json.put("code", rejected.failure().code());
    } else if (failure instanceof NotKeptException pruned) {
      json.put("earliest", pruned.earliest());
    } else if (failure instanceof OutcomeUnknownException unknown) {
      unknown.rule().ifPresent(rule -> json.put("rule", rule.name()));
      json.put("id", unknown.id());
    }
    return json;
  }
}
