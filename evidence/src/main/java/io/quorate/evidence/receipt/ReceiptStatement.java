package io.quorate.evidence.receipt;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandCodec;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.ReceiptWire;
import io.quorate.protocol.wire.StateWire;
import io.quorate.protocol.wire.TxWire;
import java.time.Instant;
import java.util.List;

/**
 * Answers a receipt's question as JSON. Stored receipts are compared with this, and hold the pages
 * that it asks for, so a change needs a new version.
 */
final class ReceiptStatement {
  private ReceiptStatement() {}

  static ObjectNode of(ProvedState state, ReceiptWire.Receipt receipt) {
    VerifiedHeader header = state.header();
    ObjectNode json =
        Json.object()
            .put("chain", header.header().getChainId())
            .put("height", state.height())
            .put("time", header.time().toString());
    switch (receipt.getQuestionCase()) {
      case VALUES -> values(json.put("kind", "values"), state, receipt.getValues());
      case LISTING -> listing(json.put("kind", "listing"), state, receipt.getListing());
      case WRITE -> write(json.put("kind", "write"), state, receipt.getWrite());
      case JOB ->
          json.put("kind", "job")
              .set(
                  "job",
                  ProvedJob.find(state, CommandId.parse(receipt.getJob()))
                      .orElseThrow(
                          () ->
                              new VerificationException(
                                  Rule.WELL_FORMED,
                                  "The receipt is of a job that its state does not have."))
                      .toJson());
      case QUESTION_NOT_SET ->
          throw new VerificationException(Rule.WELL_FORMED, "The receipt asks nothing.");
    }
    json.putObject("provedUnder")
        .put("header", header.height())
        .put("hash", header.hash().toString())
        .put("root", header.appHash().toString())
        .put("signers", header.statedSigners())
        .put("validators", header.validators().members().size());
    return json;
  }

  static Command command(ReceiptWire.Write question) {
    return CommandCodec.decode(
        Messages.parse(TxWire.Command.parser(), Bytes.of(question.getCommand()), "command"));
  }

  private static void values(ObjectNode json, ProvedState state, ReceiptWire.Values question) {
    List<KeyPath> keys = question.getKeysList().stream().map(KeyPath::parse).toList();
    Limits.check("The read", keys.size(), "keys", Limits.KEYS_AT_ONCE);
    checkOwned(state, keys.stream().map(KeyAccess::value).toList());
    ArrayNode values = json.putArray("values");
    for (ProvedState.Item item : state.items(keys)) {
      ObjectNode one = values.addObject().put("key", item.key().toString());
      if (item.value() == null) {
        one.put("absent", true);
      } else {
        Json.putValue(one, "value", item.value()).put("writtenAt", item.entry().valueHeight());
      }
    }
  }

  private static void listing(ObjectNode json, ProvedState state, ReceiptWire.Listing question) {
    KeyPath key = KeyPath.parse(question.getKey());
    checkOwned(state, List.of(KeyAccess.tree(key)));
    ArrayNode names =
        json.put("key", key.toString()).put("recursive", question.getRecursive()).putArray("names");
    state.list(
        key,
        question.getRecursive(),
        found -> names.add(question.getRecursive() ? found.toString() : found.name()));
  }

  private static void write(ObjectNode json, ProvedState state, ReceiptWire.Write question) {
    CommandId id = CommandId.parse(question.getId());
    json.put("id", question.getId());
    Leaf leaf = state.leaf(SystemKeys.record(id.envelope()));
    if (leaf == null) {
      json.put(
          "status", Fate.Missing.of(id.envelope(), state.head(), state.header().time()).label());
      return;
    }
    var record = Messages.parse(StateWire.TxRecord.parser(), leaf.record(), "transaction record");
    Outcome outcome = Outcome.decode(Bytes.of(question.getOutcome()));
    List<Hash> path =
        question.getPathList().stream().map(hash -> Hash.from(Bytes.of(hash))).toList();
    if (!Merkle.leadsTo(
            Hash.from(Bytes.of(record.getOutcomes())),
            Bytes.of(question.getOutcome()),
            id.index(),
            record.getCommands(),
            path)
        || !outcome.command().equals(Hash.of(Bytes.of(question.getCommand())))) {
      throw new VerificationException(
          Rule.ATTACHMENT,
          "The command and its outcome are not those that the transaction's record commits to.");
    }
    Command command = command(question);
    Failure failure = outcome.failure();
    json.put("height", record.getHeight())
        .put("time", Instant.ofEpochMilli(record.getTime()).toString())
        .put("status", failure == null ? "applied" : "rejected")
        .put("signer", PublicKey.of(record.getSigner()).toString())
        .put("command", command.toString());
    if (outcome.firstHeight() > 0) {
      json.put("firstHeight", outcome.firstHeight());
    }
    Json.putFunctions(json, outcome);
    if (failure != null) {
      json.putObject("failure")
          .put("code", failure.code())
          .put("subject", failure.subject())
          .put("number", failure.number());
      return;
    }
    ArrayNode results =
        json.put("branch", outcome.otherwise() ? "else" : "then").putArray("results");
    command
        .shown(outcome)
        .forEach(
            ran -> {
              ObjectNode result = results.addObject();
              if (ran.getKey() instanceof Statement.Put put) {
                result.put("key", put.key().toString());
              } else if (ran.getKey() instanceof Statement.Delete delete) {
                result.put("deleted", delete.key().toString()).put("recursive", delete.recursive());
              }
              ran.getKey()
                  .deployment()
                  .ifPresent(function -> result.put("deployed", function.name()));
              Json.putValue(result, "value", ran.getValue());
            });
  }

  /** What a shard lacks, another may have. */
  private static void checkOwned(ProvedState state, List<KeyAccess> accesses) {
    state
        .objection(accesses)
        .ifPresent(
            failure -> {
              throw new VerificationException(Rule.OWNED, "%s", failure.message());
            });
  }
}
