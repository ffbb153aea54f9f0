package io.quorate.proxy.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.Change;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.json.JsonRecord;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.DiffPage;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.trie.Ics23;
import io.quorate.protocol.wire.Ics23Wire;
import io.quorate.proxy.shards.ConsistentCut;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The JSON of answers that the command line and the gateway both give. */
public final class Answers {
  /** Each fork has a bit of its own, and the longest key has this many. */
  private static final int DEEPEST = Byte.SIZE * (Limits.PATH_BYTES + 2);

  private Answers() {}

  public static ObjectNode change(Change change) {
    ObjectNode json =
        Json.object()
            .put("height", change.height())
            .put("position", change.position())
            .put("time", change.time().toString())
            .put("key", change.key());
    if (change.shard() != 0) {
      json.put("shard", change.shard());
    }
    Json.putChanged(json, change.value());
    return json.put("signer", change.signer().orElse(null)).put("id", change.id().orElse(null));
  }

  public static ObjectNode difference(DiffPage.Difference found) {
    ObjectNode json = Json.object().put("key", found.key().toString()).put("change", kindOf(found));
    found.before().ifPresent(value -> Json.putValue(json, "before", value));
    found.after().ifPresent(value -> Json.putValue(json, "after", value));
    return json;
  }

  public static String kindOf(DiffPage.Difference found) {
    return found.before().isEmpty() ? "added" : found.after().isEmpty() ? "removed" : "changed";
  }

  /** Says why a value that is proved has no such field. */
  public static String noField(KeyPath key, Bytes value, String field) {
    return "The value of "
        + Printable.word(key.toString())
        + JsonRecord.fields(value)
            .map(
                fields ->
                    " is proved to have no field "
                        + Printable.brief(field)
                        + ". It has: "
                        + Printable.brief(String.join(", ", fields.keySet())))
            .orElse(" is not a JSON object, so it has no fields.");
  }

  /** Returns what an answer was proved under. */
  public static ObjectNode proved(ProvedState state) {
    ObjectNode json =
        Json.object()
            .put("height", state.height())
            .put("proof", state.header().appHash().toString());
    return state.shard() == 0 ? json : json.put("shard", state.shard());
  }

  public static ObjectNode proved(ConsistentCut cut) {
    return proved(cut.states());
  }

  public static ObjectNode proved(Collection<ProvedState> states) {
    List<ObjectNode> parts = states.stream().map(Answers::proved).toList();
    return parts.size() == 1
        ? parts.get(0)
        : Json.object().set("shards", Json.object().arrayNode().addAll(parts));
  }

  /** Returns a job with what it was proved under, and how far it has got if it is pending. */
  public static ObjectNode job(ProvedJob job) {
    ObjectNode json = proved(job.state()).set("job", job.toJson());
    return job.record().isPending()
        ? json.put("votes", job.votes())
            .put("validators", job.state().header().validators().members().size())
            .put("pendingBefore", job.pendingBefore())
        : json;
  }

  public static ObjectNode function(Deployed function) {
    return Json.object().put("name", function.name()).put("hash", function.code().toString());
  }

  public static ObjectNode item(ProvedState.Item item) {
    ObjectNode json = Json.object().put("key", item.key().toString());
    HeldValue held = item.entry().value();
    if (held == null) {
      json.put("absent", true);
    } else {
      json.put("size", held.size()).put("writtenAt", item.entry().valueHeight());
    }
    Optional.ofNullable(item.value()).ifPresent(value -> Json.putValue(json, "value", value));
    return json.put("children", item.entry().beneath().children());
  }

  /**
   * Returns a key's ICS-23 proof. The spec has the standard's field names, with numbers for its
   * enums.
   */
  public static ObjectNode ics23(ProvedState state, KeyPath key) {
    Ics23Wire.CommitmentProof proof = Ics23.prove(key.key(), state::branch);
    ObjectNode json =
        Json.object()
            .put("height", state.height())
            .put("root", state.header().appHash().toString())
            .put("key", key.key().base64());
    if (proof.hasExist()) {
      json.put("record", Bytes.of(proof.getExist().getValue()).base64());
    }
    ObjectNode spec = json.put("proof", Bytes.of(proof).base64()).putObject("spec");
    spec.putObject("leaf_spec")
        .put("hash", 1)
        .put("prehash_key", 1)
        .put("prehash_value", 1)
        .put("length", 0)
        .put("prefix", Bytes.EMPTY.append(0).base64());
    spec.putObject("inner_spec")
        .put("hash", 1)
        .put("child_size", Hash.SIZE)
        .put("min_prefix_length", 3)
        .put("max_prefix_length", 3)
        .putArray("child_order")
        .add(0)
        .add(1);
    spec.put("max_depth", DEEPEST);
    return json;
  }
}
