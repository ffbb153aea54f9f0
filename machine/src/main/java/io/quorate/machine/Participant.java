package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rule;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.ShardWire;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A shard's part in a command that another coordinates. It prepares an envelope once, and keeps its
 * locks until it has proof of the decision.
 */
record Participant(StepRun run) {
  /** Taking one lock away, beside its key's bytes. */
  private static final int UNLOCK_FUEL = 1_000;

  Runnable prepare() {
    Envelope envelope = run.step.subject();
    int coordinator = Shard.numberOf(envelope.chainId());
    Leaf peer = run.view.find(SystemKeys.peer(coordinator));
    List<Integer> participants = envelope.participants();
    if (peer == null
        || !SystemRecords.peer(peer).chainId().equals(envelope.chainId())
        || participants.contains(coordinator)
        || !participants.contains(shard())
        || Collections.max(participants) > run.chain.getShards()) {
      throw new CommandFailure(Code.WRONG_CHAIN, "");
    } else if (envelope.id().isExpiredAt(run.block.time())) {
      throw new CommandFailure(Code.EXPIRED, "");
    } else if (envelope
        .id()
        .expiresAt()
        .isAfter(run.block.time().plusSeconds(Limits.LOCK_SECONDS))) {
      // If the block's time lags, the next block's does not.
      throw new CommandFailure(Code.TOO_LONG_LIVED, "", Limits.LOCK_SECONDS);
    } else if (!envelope.isSigned()) {
      throw new CommandFailure(Code.BAD_SIGNATURE, "");
    } else if (!new Rights(run.view, run.chain, envelope.signer()).hasAny()) {
      throw new CommandFailure(Code.NO_RIGHTS, envelope.signer());
    }
    StepRun.require(
        run.view.find(SystemKeys.prepared(envelope.id())) == null
            && run.view.find(SystemKeys.finished(envelope.id())) == null);
    return () -> {
      Bytes reading = Bytes.of(vote(envelope));
      run.books.put(
          new Leaf(
              SystemKeys.prepared(envelope.id()),
              Bytes.of(
                  ShardWire.Prepared.newBuilder()
                      .setAttachmentHash(Hash.of(reading).toByteString())
                      .setAttachmentSize(reading.size())
                      .setCoordinator(coordinator)
                      .addAllParticipants(participants)
                      .build()),
              new MeteredState.Written(reading)));
    };
  }

  /**
   * Locks and reads, or says why not. It never waits for a lock, so no two commands can wait for
   * each other.
   */
  private ShardWire.Reading vote(Envelope envelope) {
    MeteredState view = run.forCommand();
    List<Hold> holds = envelope.holds().stream().filter(hold -> hold.shard() == shard()).toList();
    try {
      for (Hold hold : holds) {
        // A lock covers all beneath it, so none may be there.
        Barriers.objection(KeyAccess.tree(hold.access().path()), shard(), view)
            .ifPresent(
                failure -> {
                  throw new CommandFailure(
                      Failure.of(
                          Code.of(failure.code()).orElseThrow(),
                          failure.subject(),
                          hold.access().reach().number()));
                });
      }
      List<ShardWire.Permit> permits = WritePermits.issue(envelope, holds, run.chain, view);
      // The step that decides carries the envelope, and every participant's holds, permits and
      // items.
      Notes notes =
          new Notes(
              view,
              (Limits.CROSSING_BYTES - 2L * envelope.encode().size())
                      / envelope.participants().size()
                  - permits.stream()
                      .mapToLong(permit -> ShardItems.OVERHEAD + permit.getSerializedSize())
                      .sum());
      for (Hold hold : holds) {
        notes.read(hold.access());
        view.put(new Leaf(SystemKeys.lock(hold.access().path()), envelope.id().bytes()));
      }
      return ShardWire.Reading.newBuilder()
          .addAllHolds(Hold.encode(holds))
          .addAllItems(notes.items.values())
          .addAllPermits(permits.stream().map(ShardWire.Permit::toByteString).toList())
          .build();
    } catch (CommandFailure e) {
      view.undo();
      return ShardWire.Reading.newBuilder()
          .setCode(e.failure().code())
          .setSubject(e.failure().subject())
          .setNumber(e.failure().number())
          .build();
    } finally {
      run.spent(view);
    }
  }

  Runnable finish() {
    TxId id = run.step.ids().get(0);
    Leaf own = run.view.find(SystemKeys.prepared(id));
    StepRun.require(own != null);
    ShardWire.Prepared prepared = SystemRecords.prepared(requireNonNull(own));
    VerifiedEvidence said = run.verifiedEvidence();
    if (said.shard() != prepared.getCoordinator()) {
      throw VerifiedEvidence.refusal(Rule.SAME_CHAIN);
    }
    ShardWire.Effects effects =
        said.read(
            SystemKeys.decision(id),
            (leaf, attachment) -> SystemRecords.effects(leaf, attachment.get()));
    List<ChangeLog.Change> changes =
        VerifiedEvidence.checked(
            () -> effects.getChangesList().stream().map(ShardItems::change).toList());
    List<KeyAccess> locked =
        Hold.accessesOf(
            shard(),
            Hold.decode(
                SystemRecords.reading(own, run.view.attachment(own, prepared.getAttachmentSize()))
                    .getHoldsList()));
    locked.forEach(access -> run.view.charge((long) UNLOCK_FUEL + access.path().key().size()));
    return () -> {
      said.note(run.books);

      HeldKeys holdings = new HeldKeys(locked);
      int next = prepared.getApplied();
      while (next < changes.size() && apply(changes.get(next), holdings, effects.getSigner(), id)) {
        next++;
      }
      if (next < changes.size()) {
        run.books.put(
            new Leaf(
                own.key(),
                Bytes.of(prepared.toBuilder().setApplied(next).build()),
                own.attachment()));
        return;
      }
      locked.forEach(access -> run.books.delete(SystemKeys.lock(access.path())));
      run.books.delete(own.key());
      run.books.put(new Leaf(SystemKeys.finished(id), SystemKeys.PRESENT));
    };
  }

  /** The mark of a finished envelope stops it from being prepared again, until its expiry does. */
  static void dropExpiredMarks(MeteredState books, Instant now, long most) {
    Bytes bound =
        SystemKeys.FINISHED.append(
            new ByteWriter().u64(Math.max(1, now.getEpochSecond())).toBytes());
    books
        .scan(new Range(SystemKeys.FINISHED, bound), most)
        .forEach(mark -> books.delete(mark.key()));
  }

  private boolean apply(ChangeLog.Change change, HeldKeys holdings, ByteString signer, TxId id) {
    KeyPath path = KeyPath.fromKey(change.key());
    return run.part(
        (view, tree) -> {
          view.charge(Fuel.STEP);
          if (holdings.names(KeyAccess.value(path))
              || (holdings.has(KeyAccess.tree(KeyPath.ROOT))
                  && Locations.isAt(
                      shard(), Locations.of(view.find(SystemKeys.location(path.directory())))))) {
            tree.apply(change);
            run.log(tree.changes(), signer, id);
          }
        });
  }

  private int shard() {
    return run.chain.getShard();
  }

  /** What has been read, within a bound. */
  private static final class Notes {
    final Map<Bytes, ShardWire.Item> items = new TreeMap<>();
    private final MeteredState view;
    private final long most;
    private long bytes;

    Notes(MeteredState view, long most) {
      this.view = view;
      this.most = most;
    }

    void read(KeyAccess access) {
      add(access.path().key(), view.find(access.path().key()));
      if (access.reach() == KeyAccess.Reach.TREE) {
        view.walk(
            access.path().descendants(),
            (key, leaf) -> {
              add(key, leaf);
              return true;
            });
      }
    }

    private void add(Bytes key, @Nullable Leaf leaf) {
      HeldValue held = Entry.of(leaf).value();
      Tally beneath = view.beneath(key);
      if ((held != null || beneath.valued() > 0) && !items.containsKey(key)) {
        ShardWire.Item item =
            ShardItems.of(
                KeyPath.fromKey(key),
                held == null ? null : view.value(requireNonNull(leaf), held),
                beneath);
        view.charge((long) Fuel.STORED_BYTE * item.getSerializedSize());
        bytes += ShardItems.OVERHEAD + item.getSerializedSize();
        if (bytes > most) {
          throw new CommandFailure(Code.TOO_MUCH_ACROSS, "", Math.max(0, most));
        }
        items.put(key, item);
      }
    }
  }
}
