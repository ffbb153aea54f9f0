package io.quorate.proxy.shards;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.QuorateException;
import io.quorate.client.RejectedException;
import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.state.Settlement;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.LeafLookup;
import io.quorate.protocol.state.Participation;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.UnknownOutcome;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries proofs from shard to shard. No shard trusts it, so any number may be at the same work,
 * and any may stop at any point.
 */
public final class StepRelayer {
  private static final Logger LOG = LoggerFactory.getLogger(StepRelayer.class);

  private static final Duration EXPIRY_POLL = Duration.ofMillis(100);

  /** The most fuel for a step's work or its command, as the step needs a little of its own. */
  public static final long MOST_WORK = Limits.TRANSACTION_FUEL - 1_000_000;

  private final ShardClients shards;
  private final Map<Integer, SharedPoll> polls = new ConcurrentHashMap<>();

  public StepRelayer(ShardClients shards) {
    this.shards = shards;
  }

  /** Takes an envelope through both phases, and returns its proved outcome. */
  public ProvedWrite commit(Envelope envelope, Deadline deadline) {
    Settlement decided;
    try {
      decided = decideOrExpire(envelope, deadline).settle(List.of(envelope)).get(0);
    } catch (QuorateException | IllegalStateException e) {
      throw UnknownOutcome.failure(envelope, 0, null, String.valueOf(e.getMessage()));
    }
    if (decided.fate() instanceof Fate.Ran ran
        && ran.record().outcomes().stream()
            .map(Outcome::failure)
            .anyMatch(failure -> failure != null && failure.is(Code.LOCKED))) {
      // Its locks are released in the background, so that the sender can try again at once.
      shards.environment().scheduler().execute(() -> finishEverywhere(envelope, deadline));
    } else {
      finishEverywhere(envelope, deadline)
          .ifPresent(
              why ->
                  LOG.warn("The write is decided, and the nodes will release its locks. {}", why));
    }
    if (decided.fate() instanceof Fate.Ran) {
      return new ProvedWrite(decided, 0);
    }
    throw decided.fate() == Fate.Missing.NEVER
        ? new RejectedException(Failure.of(Code.EXPIRED), UnknownOutcome.EXPIRED)
        : UnknownOutcome.failure(envelope, 0, null, "it was too long ago.");
  }

  /** Returns what went wrong, if anything did. */
  @CanIgnoreReturnValue
  private Optional<String> finishEverywhere(Envelope envelope, Deadline deadline) {
    try {
      shards.each(
          envelope.participants(),
          shard -> {
            finish(shard, envelope.id(), deadline);
            return true;
          });
      return Optional.empty();
    } catch (QuorateException | IllegalStateException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  /** If a participant is away, a live coordinator still proves that the envelope has expired. */
  private ProvedState decideOrExpire(Envelope envelope, Deadline deadline) {
    try {
      prepare(envelope, envelope.participants(), deadline);
      return decide(envelope, deadline);
    } catch (UnreachableException e) {
      int coordinator = Shard.numberOf(envelope.chainId());
      if (shards.get(coordinator).hearsQuorum()) {
        for (Deadline proof = shards.environment().deadline(UnknownOutcome.PROOF_OF_EXPIRY);
            proof.pause(EXPIRY_POLL); ) {
          ProvedState state = newest(coordinator);
          if (state.fate(envelope.id()) != Fate.Missing.NOT_YET) {
            LOG.warn("{}", e.getMessage());
            return state;
          }
        }
      }
      throw e;
    }
  }

  /** Returns once each of these participants has voted, or never will. */
  public void prepare(Envelope envelope, List<Integer> participants, Deadline deadline) {
    TxId id = envelope.id();
    participants.stream()
        .map(
            shard ->
                new PendingStep(
                        this,
                        shard,
                        taken ->
                            ShardStep.Kind.PREPARE
                                .step()
                                .setEnvelope(envelope.encode().toByteString()))
                    .send())
        .toList()
        .forEach(
            pending ->
                pending.await(
                    state ->
                        id.isExpiredAt(state.header().time())
                            || !state.leaves(Participation.endsOf(List.of(id))).isEmpty(),
                    deadline));
  }

  /** Returns a state of the coordinator in which the envelope has run, or never will. */
  @CanIgnoreReturnValue
  public ProvedState decide(Envelope envelope, Deadline deadline) {
    int coordinator = Shard.numberOf(envelope.chainId());
    return new PendingStep(
            this,
            coordinator,
            taken ->
                ShardStep.Kind.DECIDE
                    .step()
                    .setEnvelope(envelope.encode().toByteString())
                    .setWork(20_000L * envelope.participants().size())
                    .addAllEvidence(
                        envelope.participants().stream()
                            .map(
                                shard ->
                                    evidence(
                                        shard, SystemKeys.prepared(envelope.id()), coordinator))
                            .toList()))
        .await(state -> state.fate(envelope.id()) != Fate.Missing.NOT_YET, deadline);
  }

  /**
   * Has a participant apply the decision. If there is none and the envelope has expired, it is
   * aborted first.
   */
  public void finish(int participant, TxId id, Deadline deadline) {
    Bytes key = SystemKeys.prepared(id);
    for (Leaf leaf = newest(participant).leaf(key);
        leaf != null;
        leaf = newest(participant).leaf(key)) {
      Hash before = leaf.hash();
      Predicate<ProvedState> changed =
          state ->
              Optional.ofNullable(state.leaf(key))
                  .filter(now -> now.hash().equals(before))
                  .isEmpty();
      ShardWire.Prepared prepared = SystemRecords.prepared(leaf);
      int coordinator = prepared.getCoordinator();
      Predicate<ProvedState> decided = state -> state.leaf(SystemKeys.decision(id)) != null;
      if (!decided.test(newest(coordinator))) {
        if (!id.isExpiredAt(shards.get(coordinator).now())) {
          return;
        }
        // A block bears the time of the one before, so on an idle chain the first abort is too
        // early.
        new PendingStep(
                this,
                coordinator,
                taken ->
                    about(ShardStep.Kind.ABORT, id)
                        .setWork(taken)
                        .addEvidence(evidence(participant, key, coordinator)))
            .await(state -> decided.test(state) || changed.test(newest(participant)), deadline);
      }
      new PendingStep(
              this,
              participant,
              taken -> {
                ShardWire.Evidence decision =
                    evidence(coordinator, SystemKeys.decision(id), participant);
                long changes =
                    decision.getPages(0).getAttachmentsList().stream()
                        .mapToLong(effects -> effects.getContent().size())
                        .sum();
                return about(ShardStep.Kind.FINISH, id)
                    .addEvidence(decision)
                    .setWork(
                        work(100L * prepared.getAttachmentSize() + 1_000 * changes, taken)
                            + prepared.getApplied() % 1_000);
              })
          .await(changed, deadline);
    }
  }

  /** Shows a coordinator which of these envelopes a participant has finished. */
  public void forget(int coordinator, int participant, List<TxId> ids, Deadline deadline) {
    ProvedState theirs = newest(participant);
    LeafLookup ends = LeafLookup.of(theirs.leaves(Participation.endsOf(ids)));
    List<TxId> all =
        ids.stream().filter(id -> Participation.hasEnded(id, ends, theirs.header())).toList();
    for (int from = 0; from < all.size(); from += ShardStep.MOST_IDS) {
      List<TxId> ended = all.subList(from, Math.min(from + ShardStep.MOST_IDS, all.size()));
      new PendingStep(
              this,
              coordinator,
              taken -> {
                ProvedState state = newest(participant);
                return ShardStep.Kind.FORGET
                    .step()
                    .addAllIds(ended.stream().map(id -> id.bytes().toByteString()).toList())
                    .setWork(work(2_000L * ended.size(), taken))
                    .addEvidence(
                        evidence(
                            state, List.of(state.proof(Participation.endsOf(ended))), coordinator));
              })
          .await(
              state ->
                  state
                      .leaves(Ranges.ofKeys(ended.stream().map(SystemKeys::decision).toList()))
                      .stream()
                      .noneMatch(
                          decision ->
                              SystemRecords.decision(decision)
                                  .getPendingList()
                                  .contains(participant)),
              deadline);
    }
  }

  /** Returns once every other shard knows of these validators of one, or of later ones. */
  public void announce(int shard, Hash validators, Deadline deadline) {
    if (!newest(shard).header().validators().hash().equals(validators)) {
      throw new UnreachableException("The new validators have not signed a header yet.");
    }
    shards.each(
        shards.numbers().stream().filter(other -> other != shard).toList(),
        other ->
            new PendingStep(
                    this,
                    other,
                    taken ->
                        ShardStep.Kind.FOLLOW
                            .step()
                            .addEvidence(evidence(newest(shard), List.of(), other)))
                .await(
                    state ->
                        state
                            .shards()
                            .get(shard - 1)
                            .validators()
                            .equals(newest(shard).header().validators().hash()),
                    deadline));
  }

  /** Returns evidence of one leaf of a shard's newest state, for another shard. */
  public ShardWire.Evidence evidence(int shard, Bytes key, int reader) {
    ProvedState state = newest(shard);
    return evidence(state, List.of(state.proof(Ranges.of(Range.only(key)))), reader);
  }

  /** Returns evidence for any shard: the pages, their header, and every handover before it. */
  public static ShardWire.Evidence evidence(ProvedState state, List<QueryWire.Proof> pages) {
    return ShardWire.Evidence.newBuilder()
        .setShard(state.shard())
        .setHeader(state.header().encode())
        .addAllPages(pages)
        .addAllHandovers(state.handovers())
        .build();
  }

  /**
   * Returns evidence for one shard. It has only the handovers which that may lack, and tells it
   * what this state has heard of the others.
   */
  ShardWire.Evidence evidence(ProvedState state, List<QueryWire.Proof> pages, int reader) {
    ShardWire.Evidence whole = evidence(state, pages);
    long known =
        whole.getHandoversCount() == 0 ? 0 : newest(reader).shards().get(state.shard() - 1).from();
    return whole.toBuilder()
        .setPeers(state.proof(SystemKeys.ALL_PEERS))
        .clearHandovers()
        .addAllHandovers(
            whole.getHandoversList().stream()
                .filter(handover -> handover.getSignedHeader().getHeader().getHeight() >= known)
                .toList())
        .build();
  }

  /** Returns a shard's newest state, which is no older than any that this client has seen. */
  ProvedState newest(int shard) {
    ChainClient chain = shards.get(shard);
    return polls.computeIfAbsent(shard, unused -> new SharedPoll(chain)).newest();
  }

  ChainClient chain(int shard) {
    return shards.get(shard);
  }

  /**
   * Returns the fuel for work that can be done in parts. It grows with each try that did nothing.
   */
  static long work(long guess, int tries) {
    return Math.min((20_000 + guess) << Math.min(2 * tries, 12), MOST_WORK) + tries % 1_000;
  }

  private static ShardWire.Step.Builder about(ShardStep.Kind kind, TxId id) {
    return kind.step().addIds(id.bytes().toByteString());
  }
}
