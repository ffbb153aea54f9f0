package io.quorate.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.HttpResponseException;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.QuorateException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Guard;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TypedText;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.tree.GuardedDeletion;
import io.quorate.proxy.tree.TreeDeletion;
import io.quorate.proxy.tree.TreeWriter;
import io.quorate.proxy.tree.WriteStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The routes that write, and the one that asks what became of a write. */
final class WriteRoutes {
  /** A value of control characters is six times as long in JSON. */
  static final int BODY_BYTES = 6 * Limits.TRANSACTION_BYTES;

  /** Room for the largest module, in base64. */
  private static final int TXN_BODY_BYTES = Limits.JOB_MODULE_BYTES * 3 / 2;

  private WriteRoutes() {}

  static void put(Exchange request) throws IOException {
    JsonNode body = Contract.checked(request.bodyWithValues(BODY_BYTES), "Put");
    Statement.Put put = put(body);
    List<Guard> guards = new ArrayList<>();
    value(body, "ifValue")
        .ifPresent(value -> guards.add(new Guard(put.key(), Guard.Test.EQUALS, value)));
    if (Json.flag(body, "ifAbsent")) {
      guards.add(new Guard(put.key(), Guard.Test.ABSENT, Bytes.EMPTY));
    }
    write(
        request,
        new Command(guards, List.of(put), List.of(), Command.AUTOMATIC).withTerms(terms(body)),
        412);
  }

  static void del(Exchange request) throws IOException {
    JsonNode body = Contract.checked(request.body(BODY_BYTES), "Delete");
    Statement.Delete delete = delete(body);
    Command command = request.named(Command.of(delete));
    boolean receipt = request.flag("receipt");
    TreeWriter writer = request.client().writer();
    if (body.has("ifUnchangedSince") && (!delete.recursive() || !command.requestId().isEmpty())) {
      throw new InputException(
          "ifUnchangedSince is for a recursive deletion, and needs no Idempotency-Key. To guard one"
              + " value, use a txn.");
    }
    TreeDeletion.Done done =
        !body.has("ifUnchangedSince")
            ? new TreeDeletion(writer, (deleted, total) -> {}).run(command)
            : new GuardedDeletion(writer, delete.key(), Json.number(body, "ifUnchangedSince"))
                .run()
                .orElseThrow(
                    () ->
                        new HttpResponseException(
                            412,
                            "The subtree has changed since that height, or was empty then, so"
                                + " nothing was deleted."));
    answer(
        request,
        done.last(),
        receipt,
        done.last().outcome().failure() != null
            ? Json.object()
            : Json.object().put("deleted", done.deleted()).put("atomic", done.isAtomic()),
        200);
  }

  static void run(Exchange request) throws IOException {
    JsonNode body = Contract.checked(request.body(BODY_BYTES), "Run");
    write(request, Command.of(run(body)).withTerms(terms(body)), 200);
  }

  static void txn(Exchange request) throws IOException {
    JsonNode body = Contract.checked(request.bodyWithValues(TXN_BODY_BYTES), "Txn");
    write(
        request,
        new Command(
                Json.list(body, "if", WriteRoutes::guard),
                Json.list(body, "then", WriteRoutes::step),
                Json.list(body, "else", WriteRoutes::step),
                Command.AUTOMATIC)
            .withTerms(terms(body)),
        200);
  }

  static void result(Exchange request) {
    WriteStatus status = request.tree().status(request.text("id"));
    ObjectNode answer =
        request.withReceipt(
            Answers.proved(status.state()).put("id", status.id().toString()), status::receipt);
    if (status.record().isPresent()) {
      Optional.of(status.missingApprovals())
          .filter(missing -> missing > 0)
          .ifPresent(missing -> answer.put("approvalsMissing", missing));
      finish(request, answer, status, status.outcome().isSkipped() ? 412 : 200);
    } else {
      request.refuse(
          status.fate() == Fate.Missing.NEVER ? 404 : 504,
          answer.put("status", ((Fate.Missing) status.fate()).label()),
          status.absence());
    }
  }

  private static void write(Exchange request, Command command, int ifOtherwise) {
    boolean receipt = request.flag("receipt");
    answer(
        request,
        request.client().writer().write(request.named(command)),
        receipt,
        Json.object(),
        ifOtherwise);
  }

  private static void answer(
      Exchange request, ProvedWrite written, boolean receipt, ObjectNode more, int ifOtherwise) {
    WriteStatus status = request.client().status(written);
    ObjectNode answer =
        Answers.proved(status.state()).put("id", status.id().toString()).setAll(more);
    try {
      if (receipt) {
        answer.set("receipt", status.receipt());
      }
    } catch (QuorateException | InputException e) {
      throw new OutcomeUnknownException(
          status.id().toString(),
          null,
          "The write ran, but its receipt could not be made. Ask /v1/result for it. "
              + e.getMessage());
    }
    finish(request, answer, status, ifOtherwise);
  }

  static CallTerms terms(JsonNode body) {
    return CallTerms.parse(texts(body, "code"), texts(body, "lend"));
  }

  private static List<String> texts(JsonNode body, String field) {
    return Json.list(
        body,
        field,
        item ->
            Optional.ofNullable(item.textValue())
                .orElseThrow(() -> new InputException("'%s' must be a list of strings.", field)));
  }

  private static void finish(
      Exchange request, ObjectNode answer, WriteStatus status, int ifOtherwise) {
    Outcome outcome = status.outcome();
    answer.put("height", status.height()).put("repeated", outcome.firstHeight() > 0);
    Json.putFunctions(answer, outcome);
    Failure failure = outcome.failure();
    if (failure != null) {
      request.refuse(409, answer.put("code", failure.code()), failure.message());
      return;
    }
    ArrayNode results =
        answer.put("branch", outcome.otherwise() ? "else" : "then").putArray("results");
    outcome.values().forEach(value -> Json.putValue(results.addObject(), "value", value));
    if (outcome.otherwise() && ifOtherwise != 200) {
      request.refuse(ifOtherwise, answer, "The condition did not hold, so nothing was written.");
    } else {
      request.reply(answer);
    }
  }

  private static Guard guard(JsonNode json) {
    String name = Json.text(Contract.checked(json, "Condition"), "test");
    Guard.Test test =
        Stream.of(Guard.Test.values())
            .filter(known -> known.name().replace("_", "").equalsIgnoreCase(name))
            .findAny()
            .orElseThrow(
                () ->
                    new InputException(
                        "A test is present, absent, equals, differs, less, atMost, greater or"
                            + " atLeast, not %s.",
                        Printable.brief(name)));
    Optional<Bytes> operand = value(json, "value");
    if (operand.isEmpty() && test != Guard.Test.PRESENT && test != Guard.Test.ABSENT) {
      throw new InputException("The test %s needs a 'value'.", name);
    }
    return new Guard(key(json), test, operand.orElse(Bytes.EMPTY));
  }

  private static Statement step(JsonNode json) {
    ObjectNode rest = ((ObjectNode) Contract.checked(json, "Step")).deepCopy().without("op");
    return switch (Json.text(json, "op")) {
      case "put" -> put(Contract.checked(rest, "Put"));
      case "del" -> delete(Contract.checked(rest, "Delete"));
      case "run" -> run(Contract.checked(rest, "Run"));
      case "deploy" ->
          new Statement.Deploy(
              Json.text(Contract.checked(rest, "Deploy"), "name"),
              Json.base64(rest, "moduleBase64"));
      case "remove" ->
          new Statement.RemoveFunction(Json.text(Contract.checked(rest, "RemoveFunction"), "name"));
      default -> throw new InputException("'op' must be put, del, run, deploy or remove.");
    };
  }

  private static Statement.Put put(JsonNode json) {
    Optional<Bytes> value = value(json, "value");
    if (value.isPresent() == json.has("call")) {
      throw new InputException("A put needs one of 'value', 'valueBase64' and 'call'.");
    }
    return new Statement.Put(
        key(json),
        value.isPresent()
            ? new Expression.Literal(value.get())
            : TypedText.call(Json.text(json, "call")));
  }

  private static Statement.Delete delete(JsonNode json) {
    var delete = new Statement.Delete(key(json), Json.flag(json, "recursive"));
    if (!Json.flag(json, "force")) {
      TypedText.refuseWholeTree(delete, "\"force\": true");
    }
    return delete;
  }

  private static Statement run(JsonNode json) {
    return new Statement.Run(TypedText.call(Json.text(json, "call")));
  }

  /** An object or a list stands for its JSON text, without spaces. */
  private static Optional<Bytes> value(JsonNode json, String field) {
    return Json.value(
        json.path(field).isContainerNode()
            ? ((ObjectNode) json.deepCopy()).put(field, json.path(field).toString())
            : json,
        field);
  }

  private static KeyPath key(JsonNode json) {
    return KeyPath.parse(Json.text(json, "key"));
  }
}
