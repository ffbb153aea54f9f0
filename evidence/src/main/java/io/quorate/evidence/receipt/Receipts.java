package io.quorate.evidence.receipt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.evidence.EvidenceFile;
import io.quorate.evidence.state.PageSource;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rule;
import io.quorate.protocol.Rules;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.ReceiptWire;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes receipts and checks them. A check makes the receipt again from its own pages, and demands
 * the same bytes. So one question under one signed header has one receipt, with nothing to spare.
 */
public final class Receipts {
  public static final EvidenceFile.Form FORM = new EvidenceFile.Form("receipt", 1);

  /**
   * Only the receipt of a job, or of a command that needs rules 2 to be told, has this version, so
   * that the first release can still check all others.
   */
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

  /** One chain's part of a receipt: what it states, and its evidence. */
  private record Part(ObjectNode statement, ReceiptWire.Receipt evidence) {}

  private Receipts() {}

  public static JsonNode ofValues(ProvedState state, List<KeyPath> keys) {
    if (keys.isEmpty()) {
      throw new InputException("A receipt needs one or more keys.");
    }
    return make(state, values(keys));
  }

  public static JsonNode ofListing(ProvedState state, KeyPath key, boolean recursive) {
    return make(state, listing(key, recursive));
  }

  /** Takes what gives the command, which is asked only if that ran. */
  public static JsonNode ofWrite(ProvedState state, CommandId id, Supplier<Command> command) {
    var write = ReceiptWire.Write.newBuilder().setId(id.withoutChain().toString());
    if (state.fate(id.envelope()) instanceof Fate.Ran ran) {
      List<Bytes> outcomes = ran.record().outcomes().stream().map(Outcome::encode).toList();
      write
          .setOutcome(ran.record().outcome(id).encode().toByteString())
          .addAllPath(
              Merkle.paths(outcomes).get(id.index()).stream().map(Hash::toByteString).toList())
          .setCommand(command.get().encode().toByteString());
    }
    return make(state, ReceiptWire.Receipt.newBuilder().setWrite(write));
  }

  public static JsonNode ofJob(ProvedJob job) {
    return make(job.state(), job(job.definition().id()));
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
    EvidenceFile sealed = open(within(file));
    ReceiptWire.Receipt receipt = evidence(sealed);
    Limits.check("The receipt", receipt.getOthersCount() + 1L, "parts", Limits.SHARDS);
    EvidenceFile again =
        seal(
            Stream.concat(Stream.of(receipt), receipt.getOthersList().stream())
                .map(part -> remake(part, anchors))
                .toList());
    if (!again.evidence().equals(sealed.evidence())) {
      throw new VerificationException(
          Rule.WELL_FORMED,
          "The receipt's evidence is not in canonical form: it holds something that its proof does"
              + " not need.");
    }
    if (within(file).path("version").asInt() != formOf(receipt).version()) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The receipt's version is not that of its evidence.");
    }
    sealed.checkStates(again.summary(), FORM);
    if (!FORM.isOf(file)) {
      // Through text, so that a number is the same whatever its Java type.
      checkAnswer(file, Json.parse(again.summary().toString().getBytes(UTF_8)));
    }
    return (ObjectNode) again.summary();
  }

  /** Makes one receipt of those of several shards. */
  public static JsonNode join(List<JsonNode> receipts) {
    return seal(receipts.stream()
            .map(json -> EvidenceFile.parse(Json.parse(json.toString().getBytes(UTF_8)), FORM))
            .map(part -> new Part((ObjectNode) part.summary(), evidence(part)))
            .toList())
        .toJson(FORM);
  }

  /** Returns the statement of each shard, or the one of a single chain. */
  static Stream<JsonNode> parts(JsonNode proved) {
    return proved.has("parts") ? proved.path("parts").valueStream() : Stream.of(proved);
  }

  private static JsonNode within(JsonNode json) {
    return json.has("format") ? json : json.path("receipt");
  }

  /** Whoever is handed a gateway's answer reads that, and not the receipt inside it. */
  private static void checkAnswer(JsonNode answer, JsonNode proved) {
    List<JsonNode> values =
        parts(proved).flatMap(part -> part.path("values").valueStream()).toList();
    Set<String> listed =
        parts(proved)
            .flatMap(
                part ->
                    part.path("names")
                        .valueStream()
                        .map(
                            name ->
                                part.path("recursive").asBoolean()
                                        || part.path("key").asText().equals("/")
                                    ? name.asText()
                                    : part.path("key").asText() + "/" + name.asText()))
            .collect(toSet());
    boolean agrees =
        Stream.concat(
                    Stream.of(answer).filter(one -> one.has("key")),
                    answer.path("values").valueStream())
                .allMatch(
                    item ->
                        values.stream()
                            .anyMatch(
                                value ->
                                    Stream.of("key", "value", "valueBase64", "absent", "writtenAt")
                                        .allMatch(
                                            field -> item.path(field).equals(value.path(field)))))
            && answer
                .path("items")
                .valueStream()
                .allMatch(item -> listed.contains(item.path("key").asText()))
            && (!answer.has("id")
                || CommandId.parse(answer.path("id").asText())
                    .withoutChain()
                    .toString()
                    .equals(proved.path("id").asText()))
            && answer.path("job").equals(proved.path("job"))
            && answer.path("branch").equals(proved.path("branch"))
            && answer.path("code").equals(proved.at("/failure/code"))
            && (!answer.has("status") || answer.path("status").equals(proved.path("status")))
            && answer
                .path("height")
                .equals(proved.path(proved.has("firstHeight") ? "firstHeight" : "height"))
            && answer.path("results").size() == proved.path("results").size()
            // In an answer, a plain put yields nothing.
            && IntStream.range(0, answer.path("results").size())
                .allMatch(
                    step -> {
                      Optional<Bytes> stated =
                          Json.value(answer.path("results").path(step), "value");
                      JsonNode result = proved.path("results").path(step);
                      return stated.equals(Json.value(result, "value"))
                          || (result.has("key") && stated.equals(Optional.of(Bytes.EMPTY)));
                    });
    if (!agrees) {
      throw new VerificationException(
          Rule.FOLLOWS_FROM_EVIDENCE, "The answer says something else than the receipt inside it.");
    }
  }

  private static EvidenceFile seal(List<Part> parts) {
    List<Integer> shards =
        parts.stream()
            .map(part -> Shard.numberOf(part.statement().path("chain").asText()))
            .toList();
    if (parts.size() > 1
        && !shards.equals(
            shards.stream().filter(shard -> shard != 0).distinct().sorted().toList())) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The receipt's parts are not one for each shard, in order.");
    }
    var all =
        parts.get(0).evidence().toBuilder()
            .addAllOthers(parts.stream().skip(1).map(Part::evidence).toList())
            .build();
    Limits.check("The receipt", all.getSerializedSize(), "bytes of evidence", Limits.REPLY_BYTES);
    return new EvidenceFile(
        parts.size() == 1
            ? parts.get(0).statement()
            : Json.object()
                .put("kind", "shards")
                .set(
                    "parts",
                    Json.object().arrayNode().addAll(parts.stream().map(Part::statement).toList())),
        Bytes.of(all));
  }

  private static JsonNode make(ProvedState state, ReceiptWire.Receipt.Builder question) {
    Part part = answer(question, state);
    return seal(List.of(part)).toJson(formOf(part.evidence()));
  }

  private static EvidenceFile open(JsonNode json) {
    return EvidenceFile.parse(
        json, json.path("version").asLong() > FORM.version() ? SECOND_FORM : FORM);
  }

  private static EvidenceFile.Form formOf(ReceiptWire.Receipt receipt) {
    return !receipt.hasJob()
            && ReceiptStatement.command(receipt.getWrite()).asRequested().rules() == Rules.V1
        ? FORM
        : SECOND_FORM;
  }

  private static Part remake(ReceiptWire.Receipt given, Function<String, Anchor> anchors) {
    EngineWire.Header claimed = given.getHeader().getSignedHeader().getHeader();
    Anchor anchor = anchors.apply(claimed.getChainId());
    if (!claimed.getChainId().equals(anchor.root().chainId())) {
      throw new VerificationException(
          Rule.SAME_CHAIN,
          "The receipt is of the chain %s, but the trusted chain is %s. If that took over in a"
              + " recovery, check it against the earlier genesis file.",
          Printable.brief(claimed.getChainId()),
          Printable.brief(anchor.root().chainId()));
    }
    List<EngineWire.LightBlock> handovers =
        new ArrayList<>(
            anchor.genesis() ? List.of() : beforeRoot(given.getHandoversList(), anchor.root()));
    VerifiedHeader header =
        anchor
            .root()
            .through(
                given.getHandoversList(),
                claimed.getHeight(),
                handover -> handovers.add(handover.canonical()))
            .verify(given.getHeader());
    if (header.height() >= anchor.firstFalseHeader()) {
      throw new VerificationException(
          Rule.NOT_CONVICTED,
          "The receipt rests on the state after height %d, and a verified verdict shows the chain"
              + " false from height %d on.",
          header.stateHeight(),
          anchor.firstFalseHeader() - 1);
    }
    Part part =
        answer(
            question(given),
            new ProvedState(
                new PageSource.Recorded(given.getPagesList().iterator(), handovers), header));
    return part.evidence().hasWrite() && !part.statement().has("command")
        ? new Part(
            part.statement(),
            part.evidence().toBuilder()
                .setWrite(ReceiptWire.Write.newBuilder().setId(part.evidence().getWrite().getId()))
                .build())
        : part;
  }

  /**
   * Handovers from before a profile's root are for those who start from the genesis, and must lead
   * to that root. Nothing more can be known of them.
   */
  private static List<EngineWire.LightBlock> beforeRoot(
      List<EngineWire.LightBlock> handovers, Trust root) {
    List<EngineWire.LightBlock> found = new ArrayList<>();
    EngineWire.Header first =
        handovers.isEmpty() ? null : handovers.get(0).getSignedHeader().getHeader();
    boolean leads =
        first != null
            && first.getHeight() < root.firstHeight()
            && Trust.startingAt(
                    root.chainId(),
                    first.getHeight(),
                    Hash.from(Bytes.of(first.getValidatorsHash())))
                .through(handovers, root.firstHeight(), handover -> found.add(handover.canonical()))
                .agreesWith(root);
    return leads ? found : List.of();
  }

  private static Part answer(ReceiptWire.Receipt.Builder receipt, ProvedState state) {
    receipt.setHeader(state.header().canonical()).addAllHandovers(state.handovers());
    AtomicLong size = new AtomicLong();
    ObjectNode statement =
        ReceiptStatement.of(
            state.recording(
                page -> {
                  Limits.check(
                      "The receipt",
                      size.addAndGet(page.getSerializedSize()),
                      "bytes of proofs or more",
                      Limits.RECEIPT_PROOF_BYTES);
                  receipt.addPages(page);
                }),
            receipt.build());
    return new Part(statement, receipt.build());
  }

  /** Returns a receipt's question alone, spelled as a client spells it. */
  private static ReceiptWire.Receipt.Builder question(ReceiptWire.Receipt given) {
    ReceiptWire.Write write = given.getWrite();
    if (given.hasWrite()) {
      return ReceiptWire.Receipt.newBuilder()
          .setWrite(
              ReceiptWire.Write.newBuilder()
                  .setId(CommandId.parse(write.getId()).withoutChain().toString())
                  .setCommand(write.getCommand())
                  .setOutcome(write.getOutcome())
                  .addAllPath(write.getPathList()));
    }
    if (given.hasJob()) {
      return job(CommandId.parse(given.getJob()));
    }
    if (given.hasListing()) {
      return listing(KeyPath.parse(given.getListing().getKey()), given.getListing().getRecursive());
    }
    List<KeyPath> keys = given.getValues().getKeysList().stream().map(KeyPath::parse).toList();
    return keys.isEmpty() ? ReceiptWire.Receipt.newBuilder() : values(keys);
  }

  private static ReceiptWire.Receipt.Builder values(List<KeyPath> keys) {
    return ReceiptWire.Receipt.newBuilder()
        .setValues(
            ReceiptWire.Values.newBuilder()
                .addAllKeys(keys.stream().map(KeyPath::toString).toList()));
  }

  private static ReceiptWire.Receipt.Builder job(CommandId id) {
    return ReceiptWire.Receipt.newBuilder().setJob(id.withoutChain().toString());
  }

  private static ReceiptWire.Receipt.Builder listing(KeyPath key, boolean recursive) {
    return ReceiptWire.Receipt.newBuilder()
        .setListing(
            ReceiptWire.Listing.newBuilder().setKey(key.toString()).setRecursive(recursive));
  }

  private static ReceiptWire.Receipt evidence(EvidenceFile sealed) {
    Limits.check("The receipt", sealed.evidence().size(), "bytes of evidence", Limits.REPLY_BYTES);
    return Messages.parse(ReceiptWire.Receipt.parser(), sealed.evidence(), "receipt");
  }
}
