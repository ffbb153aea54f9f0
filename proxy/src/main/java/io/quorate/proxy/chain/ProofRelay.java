package io.quorate.proxy.chain;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.ReadIndex;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.runtime.Deadline;
import java.util.ArrayList;
import java.util.List;

/**
 * Fetches proofs and sends envelopes for a client that verifies for itself. It checks each answer
 * first, only so that a node which lies is passed over.
 */
public record ProofRelay(ChainClient chain) {
  /** A header, and what shows that its state is the newest. */
  public record Newest(
      VerifiedHeader header, ValidatorSet nextValidators, List<ReadIndex> indexes) {}

  public Newest newest(Bytes nonce) {
    if (nonce.size() != Hash.SIZE) {
      throw new InputException("A nonce has 32 bytes, not %d.", nonce.size());
    }
    chain.checkCurrent();
    // Answers to a stranger's nonce may be old ones, so they must not set the chain's clock.
    var round =
        new ReadIndexRound(
            chain.light(), new ChainClock(chain.environment()), chain.environment(), nonce);
    return chain
        .nodes()
        .ask(
            node -> {
              VerifiedHeader header = round.header(node);
              return new Newest(
                  header, chain.light().validatorsAfter(node, header), round.indexes());
            });
  }

  public QueryWire.Proof page(QueryWire.Query query) {
    if (!query.hasHeight() || query.getRangesCount() == 0) {
      throw new InputException("A query needs a height and one or more ranges.");
    }
    return chain.readAt(query.getHeight()).proof(PageQuery.decode(query), query.getChanges());
  }

  /**
   * Hands an envelope to the first node that does not have it yet, so that a repeat reaches
   * another.
   */
  public void send(Envelope envelope) {
    if (!envelope.isSigned() || !envelope.chainId().equals(chain.chainId())) {
      throw new InputException(
          "The envelope must be validly signed, and for the chain %s.",
          Printable.word(chain.chainId()));
    }
    chain.checkCurrent();
    List<NodeAddress> nodes = chain.nodes().inTurn();
    List<NodeProblem> problems = new ArrayList<>();
    Deadline deadline = chain.nodes().newDeadline();
    for (NodeAddress node : nodes) {
      try {
        if (chain.nodes().rpc(node, deadline).broadcast(envelope.encode())) {
          return;
        }
      } catch (RuntimeException e) {
        problems.add(NodeProblem.of(node, e));
      }
    }
    if (problems.size() == nodes.size()) {
      throw new UnreachableException("No node took the envelope. " + NodeProblem.list(problems));
    }
  }
}
