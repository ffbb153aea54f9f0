package io.quorate.evidence.receipt;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.evidence.state.ChangeTrail;
import io.quorate.evidence.state.Listing;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.state.TrailQuery;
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
import io.quorate.protocol.trie.PageQuery;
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
import java.util.function.LongFunction;

/**
 * Answers a receipt's question as JSON. Stored receipts are compared with this, and hold the pages
 * that it asks for, so a change needs a new version.
 */
final class ReceiptStatement {
  private ReceiptStatement() {}

  /** Takes what gives the chain's earlier states. */
  static ObjectNode of(
      ProvedState state, ReceiptWire.Receipt receipt, LongFunction<ProvedState> states) {
    VerifiedHeader header = state.header();
    ObjectNode json =
        Json.object()
            .put("chain", header.header().getChainId())
            .put("height", state.height())
            .put("time", header.time().toString());
    state
        .asOf()
        .ifPresent(
            asOf ->
                json.put("at", asOf.time().toString())
                    .put("nextTime", asOf.next().time().toString()));
    switch (receipt.getQuestionCase()) {
      case VALUES -> values(json.put("kind", "values"), state, receipt.getValues());
      case LISTING ->
          listing(json.put("kind", "listing"), state, Listing.decode(receipt.getListing()));
      case COUNT -> {
        Listing listing = Listing.decode(receipt.getCount());
        bounds(json.put("kind", "count"), state, listing);
        json.put("count", state.count(listing));
      }
      case HISTORY ->
          history(
              json.put("kind", "history"), state, TrailQuery.decode(receipt.getHistory()), states);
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
    state.items(keys).forEach(item -> values.add(value(item)));
  }

  private static ObjectNode value(ProvedState.Item item) {
    ObjectNode one = Json.object().put("key", item.key().toString());
    return item.value() == null
        ? one.put("absent", true)
        : Json.putValue(one, "value", item.value()).put("writtenAt", item.entry().valueHeight());
  }

  private static void listing(ObjectNode json, ProvedState state, Listing listing) {
    bounds(json, state, listing);
    ArrayNode names = json.putArray("names");
    if (listing.values()) {
      ArrayNode values = json.putArray("values");
      state
          .items(listing)
          .forEach(
              item -> {
                names.add(listing.nameOf(item.key()));
                values.add(value(item));
              });
    } else {
      state.keys(listing).map(listing::nameOf).forEach(names::add);
    }
  }

  private static void bounds(ObjectNode json, ProvedState state, Listing listing) {
    checkOwned(state, List.of(KeyAccess.tree(listing.key())));
    json.put("key", listing.key().toString()).put("recursive", listing.recursive());
    listing.from().ifPresent(name -> json.put("from", name));
    listing.to().ifPresent(name -> json.put("to", name));
    listing.after().ifPresent(key -> json.put("after", key.toString()));
    listing.through().ifPresent(key -> json.put("through", key.toString()));
    if (listing.reverse()) {
      json.put("reverse", true);
    }
    limit(json, listing.limit());
  }

  private static void limit(ObjectNode json, int limit) {
    if (limit != PageQuery.NO_LIMIT) {
      json.put("limit", limit);
    }
  }

  private static void history(
      ObjectNode json, ProvedState state, TrailQuery query, LongFunction<ProvedState> states) {

    if (query.fromHeight() > state.height() + 1
        || query
            .since()
            .filter(since -> !states.apply(query.fromHeight() - 1).time().isBefore(since))
            .isPresent()) {
      throw new VerificationException(
          Rule.ASKED_HEIGHT, "The history does not begin where it says.");
    }
    json.put("key", query.key().toString())
        .put("recursive", query.recursive())
        .put("fromHeight", query.fromHeight());
    query.since().ifPresent(since -> json.put("since", since.toString()));
    query.beforePosition().ifPresent(position -> json.put("beforePosition", position));
    limit(json, query.limit());
    ArrayNode changes = json.putArray("changes");
    ChangeTrail.Rest rest =
        ChangeTrail.walk(
            state,
            query,
            states,
            change -> {
              if (query.since().filter(change.time()::isBefore).isPresent()) {
                throw new VerificationException(
                    Rule.ASKED_HEIGHT, "The history has a change from before its start.");
              }
              ObjectNode one =
                  changes
                      .addObject()
                      .put("height", change.height())
                      .put("position", change.position())
                      .put("time", change.time().toString())
                      .put("key", change.key().toString());
              Json.putChanged(one, change.value())
                  .put("signer", change.signer().map(PublicKey::toString).orElse(null))
                  .put("id", change.id().map(CommandId::toString).orElse(null));
              return true;
            });
    if (rest.elsewhere()) {
      json.put("elsewhere", true);
    }
    if (rest.height() > 0) {
      json.putObject("earlier").put("shard", rest.shard()).put("height", rest.height());
    }
  }

  private static void write(ObjectNode json, ProvedState state, ReceiptWire.Write question) {
    if (state.asOf().isPresent()) {
      throw new VerificationException(
          Rule.WELL_FORMED, "A write has its own time, and is not asked for at another.");
    }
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
