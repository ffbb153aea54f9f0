package io.quorate.proxy.chain;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.ReadIndex;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/**
 * One nonce, and the validators' answers to it. It finds a header whose state holds every write
 * that had finished when the round began, with no write and no look at the clock.
 */
final class ReadIndexRound {
  private static final Duration QUICKEST_POLL = Duration.ofMillis(1);

  /** A node is polled for this long before the next gets a turn. What it has gathered stays. */
  private static final Duration TURN = Duration.ofSeconds(2);

  private final LightClient light;
  private final ChainClock clock;
  private final Bytes nonce;
  private final Scheduler scheduler;
  private final long began;
  private final Map<PublicKey, ReadIndex> indexes = new HashMap<>();

  /** Takes 32 bytes that no validator can have seen yet. */
  ReadIndexRound(LightClient light, ChainClock clock, Environment environment, Bytes nonce) {
    this.light = light;
    this.clock = clock;
    this.scheduler = environment.scheduler();
    this.began = scheduler.nanoTime();
    this.nonce = nonce;
  }

  /** Has the node begin to gather, and returns a header that may well turn out late enough. */
  VerifiedHeader begin(EngineRpc node) {
    poll(node);
    return light.recent(node);
  }

  /**
   * Returns a header that is late enough, or throws what {@link NodePool#ask} takes for a reason.
   */
  VerifiedHeader header(EngineRpc node) {
    QueryWire.ReadIndexReply reply = poll(node);
    VerifiedHeader header = light.recent(node);
    // The other half is for the last requests, which would fail if they were cut short.
    Deadline turn = scheduler.deadline(node.deadline().remaining().dividedBy(2)).orSooner(TURN);
    while (true) {
      // These sign the header after the next block that changes this state, whenever that comes.
      ValidatorSet validators = light.validatorsAfter(node, header);
      OptionalLong index = learn(reply, validators);
      if (index.isPresent() && index.getAsLong() <= header.stateHeight()) {
        return header;
      }
      if ((index.isEmpty() && reply.getAwaited() == 0)
          || !turn.pause(QUICKEST_POLL.plus(age().dividedBy(8)))) {
        // The validators may have changed since the header in hand.
        VerifiedHeader newest = light.current(node);
        if (newest.nextValidators().equals(header.nextValidators())) {
          if (index.isPresent() && index.getAsLong() <= newest.stateHeight()) {
            return newest;
          }
          throw index.isPresent() ? behind(newest, index.getAsLong()) : noQuorum(reply, validators);
        }
        header = newest;
      } else if (index.isPresent()) {
        header = light.current(node);
        if (reply.getAwaited() > 0 && index.getAsLong() > header.stateHeight()) {
          reply = poll(node);
        }
      } else {
        reply = poll(node);
      }
    }
  }

  /** Returns the validators' answers that have been checked. */
  List<ReadIndex> indexes() {
    return List.copyOf(indexes.values());
  }

  /** Returns whether a quorum answers through this node, and so sets the chain's clock. */
  boolean hearsQuorum(EngineRpc node) {
    ValidatorSet validators = light.validatorsAfter(node, light.recent(node));
    QueryWire.ReadIndexReply reply;
    do {
      reply = poll(node);
      if (learn(reply, validators).isPresent()) {
        return true;
      }
    } while (reply.getAwaited() > 0
        && node.deadline().pause(QUICKEST_POLL.plus(age().dividedBy(8))));
    return false;
  }

  @CanIgnoreReturnValue
  private QueryWire.ReadIndexReply poll(EngineRpc node) {
    return node.readIndex(nonce, QueryWire.ReadIndexQuery.Reach.PEERS_OF_PEERS);
  }

  /** Checks the new answers, and returns the quorum's height if there is a quorum by now. */
  private OptionalLong learn(QueryWire.ReadIndexReply reply, ValidatorSet validators) {
    Limits.check("The reply", reply.getIndexesCount(), "read indexes", 2L * Limits.VALIDATORS);
    Set<PublicKey> members = Set.copyOf(validators.keys());
    long power = validators.powerOf(indexes.keySet());
    OptionalLong known = ReadIndex.ofQuorum(indexes.values(), validators);
    // From the lowest height up, so that no signature is checked which could not lower the index.
    for (QueryWire.SignedReadIndex signed :
        reply.getIndexesList().stream()
            .filter(signed -> signed.getSigner().size() == PublicKey.SIZE)
            .sorted(Comparator.comparingLong(signed -> signed.getIndex().getHeight()))
            .toList()) {
      PublicKey signer = PublicKey.of(signed.getSigner());
      if (members.contains(signer)
          && !indexes.containsKey(signer)
          && signed.getIndex().getHeight() < known.orElse(Long.MAX_VALUE)) {
        ReadIndex.verify(signed, light.profile().trust().chainId(), nonce)
            .ifPresent(index -> indexes.put(signer, index));
        known = ReadIndex.ofQuorum(indexes.values(), validators);
      }
    }
    if (!validators.isQuorum(power)) {
      ReadIndex.timeOfQuorum(indexes.values(), validators)
          .ifPresent(time -> clock.set(time, age()));
    }
    return known;
  }

  private static VerificationException behind(VerifiedHeader header, long index) {
    return new VerificationException(
        Rule.FRESH,
        "It proves the state after block %d, and the validators have run block %d. It is behind, or"
            + " the chain has halted. --stale reads an older state.",
        header.stateHeight(),
        index);
  }

  private NodeFailure noQuorum(QueryWire.ReadIndexReply reply, ValidatorSet validators) {
    String heard =
        "Validators with only "
            + validators.powerOf(indexes.keySet())
            + " of "
            + validators.power()
            + " voting power answered through it, and a linearizable read needs more than 2/3. ";
    return reply.getOutdated() > 0
        ? new NodeFailure(
            heard
                + "Of its peers, "
                + reply.getOutdated()
                + " run a release of Quorate that is too old for that. Upgrade them, or read with"
                + " --stale.",
            reply.getAwaited() > 0)
        : new NodeFailure(
            heard
                + "The others are down, or are not among its peers ('quorate node set --add-peer')."
                + " --stale reads without them.",
            true);
  }

  private Duration age() {
    return scheduler.since(began);
  }
}
