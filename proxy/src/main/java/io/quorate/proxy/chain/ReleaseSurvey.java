package io.quorate.proxy.chain;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Release;
import io.quorate.protocol.light.ReadIndex;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Asks each validator which release it runs. The answers come with read indexes, so they are
 * signed, and made after the question.
 */
public final class ReleaseSurvey {
  private static final Duration PATIENCE = Duration.ofSeconds(4);
  private static final Duration POLL = Duration.ofMillis(20);

  private final ChainClient chain;
  private final Set<PublicKey> validators;
  private final Bytes nonce;
  private final Map<PublicKey, Release> heard = new ConcurrentHashMap<>();

  private ReleaseSurvey(ChainClient chain, ValidatorSet validators) {
    this.chain = chain;
    this.validators = Set.copyOf(validators.keys());
    this.nonce = chain.environment().randomBytes(Hash.SIZE);
  }

  /**
   * A validator that is missing from the result is out of reach, or runs the first release, which
   * cannot answer.
   */
  public static Map<PublicKey, Release> of(ChainClient chain, ValidatorSet validators) {
    ReleaseSurvey survey = new ReleaseSurvey(chain, validators);
    Deadline deadline = chain.nodes().newDeadline().orSooner(PATIENCE);
    var asking =
        chain.nodes().addresses().stream()
            .map(node -> chain.scheduler().async(() -> survey.ask(node, deadline)))
            .toList();
    deadline.await(
        () -> survey.isComplete() || asking.stream().allMatch(CompletableFuture::isDone));
    return Map.copyOf(survey.heard);
  }

  private boolean ask(NodeAddress address, Deadline deadline) {
    QueryWire.ReadIndexReply reply;
    do {
      reply =
          chain
              .nodes()
              .rpc(address, deadline)
              .readIndex(nonce, QueryWire.ReadIndexQuery.Reach.PEERS_OF_PEERS);
      reply.getIndexesList().stream()
          .limit(2L * Limits.VALIDATORS)
          .flatMap(signed -> ReadIndex.verify(signed, chain.chainId(), nonce).stream())
          .filter(index -> validators.contains(index.signer()))
          .forEach(index -> heard.put(index.signer(), index.release()));
    } while (reply.getAwaited() > 0 && !isComplete() && deadline.pause(POLL));
    return isComplete();
  }

  private boolean isComplete() {
    return heard.size() == validators.size();
  }
}
