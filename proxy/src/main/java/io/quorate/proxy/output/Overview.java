package io.quorate.proxy.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.NotKeptException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.state.SignedBlock;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The newest blocks and the nodes' health, as JSON for the command line and the console. */
public final class Overview {
  private Overview() {}

  /**
   * Hands over the last blocks that have transactions, newest first. Each state's head record names
   * the one before, so none can be left out. Returns false if it ended early, at heights that are
   * pruned.
   */
  public static boolean blocks(
      ChainClient chain, ProvedState state, int most, Consumer<ObjectNode> each) {
    long first = chain.light().profile().trust().firstHeight();
    long at = state.head().getHeight();
    try {
      for (int count = 1; at >= first; count++) {
        ProvedState after = chain.readAt(at);
        each.accept(block(chain.block(at), chain.results(after), after));
        at = count == most ? 0 : chain.readAt(at - 1).head().getHeight();
      }
      return true;
    } catch (NotKeptException e) {
      return false;
    }
  }

  /**
   * Returns each node's newest verified header, or what is wrong with it. All are asked at once.
   */
  public static List<ObjectNode> nodes(ChainClient chain) {
    return chain.nodes().addresses().stream()
        .map(node -> chain.scheduler().async(() -> node(chain, node)))
        .toList()
        .stream()
        .map(chain.scheduler()::join)
        .toList();
  }

  private static ObjectNode node(ChainClient chain, NodeAddress node) {
    ObjectNode json = Json.object().put("address", node.toString());
    try {
      VerifiedHeader header =
          chain.light().newest(chain.nodes().rpc(node, chain.nodes().newDeadline()));
      return json.put("height", header.stateHeight())
          .put(
              "ageSeconds", Duration.between(header.time(), chain.environment().now()).toSeconds());
    } catch (RuntimeException e) {
      NodeProblem problem = NodeProblem.of(node, e);
      Optional.ofNullable(problem.rule()).ifPresent(rule -> json.put("rule", rule.name()));
      return json.put("error", problem.reason());
    }
  }

  private static ObjectNode block(
      SignedBlock block, List<EngineWire.SignedResult> results, ProvedState after) {
    VerifiedHeader header = block.header();
    ObjectNode json =
        Json.object()
            .put("height", header.height())
            .put("time", header.time().toString())
            .put("hash", header.hash().toString());
    ArrayNode transactions = json.putArray("transactions");
    // Only its record says how each of an envelope's commands fared.
    List<TxId> ids =
        block
            .decoded()
            .flatMap(transaction -> transaction.envelope().stream())
            .map(Envelope::id)
            .distinct()
            .toList();
    List<Fate> fates = after.fates(ids);
    Map<TxId, List<Outcome>> outcomes = new HashMap<>();
    for (int i = 0; i < ids.size(); i++) {
      if (fates.get(i) instanceof Fate.Ran ran && ran.record().height() == header.height()) {
        outcomes.put(ids.get(i), ran.record().outcomes());
      }
    }
    for (int i = 0; i < block.transactions().size(); i++) {
      transaction(
          block.transactions().get(i),
          results.get(i).getCode(),
          outcomes,
          transactions.addObject());
    }
    return json;
  }

  private static void transaction(
      Bytes bytes, int code, Map<TxId, List<Outcome>> recorded, ObjectNode json) {
    List<Outcome> outcomes = List.of();
    ArrayNode commands = json.put("code", code).put("bytes", bytes.size()).putArray("commands");
    try {
      Transaction transaction = Transaction.decode(bytes);
      if (transaction instanceof ShardStep step) {
        json.put("step", step.toString());
      }
      Envelope envelope = transaction.envelope().orElse(null);
      if (envelope != null) {
        // A faulty proposer can put anyone's name on an envelope. It does not run, and must not be
        // shown as theirs.
        json.put("id", envelope.id().toString())
            .put("signer", envelope.isSigned() ? envelope.signer().toString() : null);
        outcomes =
            code == 0 || code >= Code.FORBIDDEN.number()
                ? recorded.getOrDefault(envelope.id(), outcomes)
                : outcomes;
      }
      transaction.commands().forEach(command -> commands.add(command.toString()));
    } catch (InputException malformed) {
      commands.removeAll();
    }
    // An envelope's code is that of its first failed command, and says nothing of the others.
    json.put(
        "outcome",
        code == 0
            ? (json.has("step") ? "taken" : "ok")
            : (code >= Code.FORBIDDEN.number() && commands.size() > 1
                    ? "ran, and a command failed ("
                    : "failed (")
                + name(code)
                + ")");
    ArrayNode each = json.putArray("outcomes");
    for (int i = 0; i < commands.size(); i++) {
      each.add(i < outcomes.size() ? outcome(outcomes.get(i)) : json.path("outcome").asText());
    }
  }

  private static String outcome(Outcome outcome) {
    Failure failure = outcome.failure();
    return failure != null
        ? "failed (" + name(failure.code()) + ")"
        : outcome.firstHeight() > 0
            ? "repeated"
            : outcome.isSkipped()
                ? "condition not met"
                : outcome.otherwise() ? "else branch" : "ok";
  }

  private static String name(int code) {
    return Code.of(code).map(Code::name).orElse("code " + code);
  }
}
