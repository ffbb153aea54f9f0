package io.quorate.evidence.receipt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.evidence.EvidenceFile;
import io.quorate.evidence.state.Listing;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.state.TrailQuery;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.Messages;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.ReceiptWire;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Makes receipts and checks them. A check makes the receipt again from its own pages, and demands
 * the same bytes. So a receipt has nothing to spare.
 */
public final class Receipts {
  /** A receipt has this version if it can, so that the first release can check it. */
  public static final EvidenceFile.Form FORM = new EvidenceFile.Form("receipt", 1);

  private static final EvidenceFile.Form SECOND_FORM = new EvidenceFile.Form("receipt", 2);

  /**
   * A chain's trust root, and from which header on a verdict rules it out.
   *
   * @param genesis whether the root is known to be the chain's beginning
   */
  public record Anchor(Trust root, boolean genesis, long firstFalseHeader) {
    public Anchor(Trust root, long firstFalseHeader) {
      this(root, root.firstHeight() == 1, firstFalseHeader);
    }
  }

  /**
   * The part of a key's history that one chain has.
   *
   * @param states gives that chain's state after a block
   */
  public record Trail(ProvedState upTo, TrailQuery query, LongFunction<ProvedState> states) {}

  private Receipts() {}

  /** Takes the keys that are asked of each shard's state, in the shards' order. */
  public static JsonNode ofValues(List<Map.Entry<ProvedState, List<KeyPath>>> asked) {
    if (asked.stream().anyMatch(part -> part.getValue().isEmpty())) {
      throw new InputException("A receipt needs one or more keys.");
    }
    return toJson(
        asked.stream().map(part -> part(part.getKey(), Question.values(part.getValue()))).toList());
  }

  public static JsonNode ofValues(ProvedState state, List<KeyPath> keys) {
    return ofValues(List.of(Map.entry(state, keys)));
  }

  public static JsonNode ofListing(List<ProvedState> states, Listing listing) {
    return toJson(states.stream().map(state -> part(state, Question.listing(listing))).toList());
  }

  public static JsonNode ofCount(List<ProvedState> states, Listing listing) {
    return toJson(states.stream().map(state -> part(state, Question.count(listing))).toList());
  }

  /** Takes a trail for each shard that has had the key, the newest first. */
  public static JsonNode ofHistory(List<Trail> trails) {
    return toJson(
        trails.stream()
            .map(
                trail ->
                    ReceiptPart.make(Question.history(trail.query()), trail.upTo(), trail.states()))
            .toList());
  }

  /** Takes what gives the command, which is asked only if that ran. */
  public static JsonNode ofWrite(ProvedState state, CommandId id, Supplier<Command> command) {
    var write = ReceiptWire.Write.newBuilder();
    if (state.fate(id.envelope()) instanceof Fate.Ran ran) {
      List<Bytes> outcomes = ran.record().outcomes().stream().map(Outcome::encode).toList();
      write
          .setOutcome(ran.record().outcome(id).encode().toByteString())
          .addAllPath(
              Merkle.paths(outcomes).get(id.index()).stream().map(Hash::toByteString).toList())
          .setCommand(command.get().encode().toByteString());
    }
    return toJson(List.of(part(state, Question.write(id, write))));
  }

  public static JsonNode ofJob(ProvedJob job) {
    return toJson(List.of(part(job.state(), Question.job(job.definition().id()))));
  }

  /** Whether the JSON is a receipt, or a gateway's answer with one. */
  public static boolean isIn(JsonNode json) {
    return FORM.isOf(within(json));
  }

  /**
   * Returns what the receipt proves. It asks no node and no clock.
   *
   * @param firstFalseHeader from which header on a verdict rules the chain out
   */
  public static ObjectNode verify(JsonNode file, Trust root, long firstFalseHeader) {
    return verify(file, chainId -> new Anchor(root, firstFalseHeader));
  }

  /** Takes what is trusted of each chain, as a receipt may be of several shards. */
  static ObjectNode verify(JsonNode file, Function<String, Anchor> anchors) {
    ObjectNode statement = statementOf(within(file), anchors);
    EvidenceFile.Form form = formOf(within(file));
    EvidenceFile.parse(within(file), form).checkStates(statement, FORM);
    if (!FORM.isOf(file)) {
      // Through text, so that a number is the same whatever its Java type.
      new GatewayAnswer(file, Json.parse(statement.toString().getBytes(UTF_8)), form.equals(FORM))
          .check();
    }
    return statement;
  }

  /** Returns what a receipt's evidence proves, whatever the file states. */
  public static ObjectNode statementOf(JsonNode file, Function<String, Anchor> anchors) {
    EvidenceFile.Form form = formOf(file);
    EvidenceFile sealed = EvidenceFile.parse(file, form);
    var receipt =
        wellFormed(
            () -> {
              Limits.check(
                  "The receipt", sealed.evidence().size(), "bytes of evidence", Limits.REPLY_BYTES);
              var parsed =
                  Messages.parse(ReceiptWire.Receipt.parser(), sealed.evidence(), "receipt");
              Limits.check(
                  "The receipt", parsed.getOthersCount() + 1L, "parts", Limits.RECEIPT_PARTS);
              return parsed;
            });
    List<ReceiptPart> parts =
        Stream.concat(Stream.of(receipt), receipt.getOthersList().stream())
            .map(
                part -> {
                  Anchor anchor =
                      anchors.apply(part.getHeader().getSignedHeader().getHeader().getChainId());
                  return wellFormed(
                      () -> ReceiptPart.remake(part, form.equals(SECOND_FORM), anchor));
                })
            .toList();
    EvidenceFile again = seal(parts);
    if (!again.evidence().equals(sealed.evidence())) {
      throw new VerificationException(
          Rule.WELL_FORMED,
          "The receipt's evidence is not in canonical form: it holds something that its proof does"
              + " not need.");
    }
    if (!form.equals(formOf(parts))) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The receipt's version is not that of its evidence.");
    }
    return (ObjectNode) again.summary();
  }

  /** What would be bad input from a user is a forgery in a receipt. */
  private static <T> T wellFormed(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (OutdatedReleaseException e) {
      throw e;
    } catch (InputException e) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The receipt's evidence is malformed. %s", e.getMessage());
    }
  }

  /** Returns the statement of each shard, or the one of a single chain. */
  static Stream<JsonNode> parts(JsonNode proved) {
    return proved.has("parts") ? proved.path("parts").valueStream() : Stream.of(proved);
  }

  private static JsonNode within(JsonNode json) {
    return json.has("format") ? json : json.path("receipt");
  }

  private static ReceiptPart part(ProvedState state, ReceiptWire.Receipt question) {
    return ReceiptPart.make(
        question,
        state,
        height -> {
          throw new IllegalStateException("Only a history reads other states.");
        });
  }

  private static JsonNode toJson(List<ReceiptPart> parts) {
    return seal(parts).toJson(formOf(parts));
  }

  private static EvidenceFile.Form formOf(JsonNode file) {
    return file.path("version").asLong() > FORM.version() ? SECOND_FORM : FORM;
  }

  private static EvidenceFile.Form formOf(List<ReceiptPart> parts) {
    return parts.stream().allMatch(ReceiptPart::fitsFirstVersion) ? FORM : SECOND_FORM;
  }

  private static EvidenceFile seal(List<ReceiptPart> parts) {
    if (parts.get(0).statement().has("elsewhere")) {
      throw new VerificationException(
          Rule.OWNED, "The history begins on a shard that does not have the key.");
    }
    for (int i = 1; i < parts.size(); i++) {
      if (!follows(parts.get(i - 1).statement(), parts.get(i).statement())) {
        throw new VerificationException(
            Rule.WELL_FORMED, "The receipt's parts are not one for each shard, in order.");
      }
    }
    var all =
        parts.get(0).evidence().toBuilder()
            .addAllOthers(parts.stream().skip(1).map(ReceiptPart::evidence).toList())
            .build();
    Limits.check("The receipt", parts.size(), "parts", Limits.RECEIPT_PARTS);
    Limits.check("The receipt", all.getSerializedSize(), "bytes of evidence", Limits.REPLY_BYTES);
    return new EvidenceFile(
        parts.size() == 1
            ? parts.get(0).statement()
            : Json.object()
                .put("kind", "shards")
                .set(
                    "parts",
                    Json.object()
                        .arrayNode()
                        .addAll(parts.stream().map(ReceiptPart::statement).toList())),
        Bytes.of(all));
  }

  /** A history goes on where its directory came from. All other parts are in the shards' order. */
  private static boolean follows(JsonNode part, JsonNode next) {
    int shard = Shard.numberOf(part.path("chain").asText());
    int nextShard = Shard.numberOf(next.path("chain").asText());
    if (!part.has("changes") && !next.has("changes")) {
      return shard != 0 && shard < nextShard;
    }
    return part.has("changes")
        && next.has("changes")
        && !next.has("beforePosition")
        && nextShard != shard
        && part.path("key").equals(next.path("key"))
        && part.path("recursive").equals(next.path("recursive"))
        && part.at("/earlier/shard").asInt(-1) == nextShard
        && part.at("/earlier/height").asLong() == next.path("height").asLong();
  }
}
