package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rule;
import io.quorate.protocol.shard.Hold;
import io.quorate.protocol.shard.Places;
import io.quorate.protocol.shard.Shard;
import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Fuel;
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
        || !Shard.read(peer).chainId().equals(envelope.chainId())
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
              new View.Written(reading)));
    };
  }

  /**
   * Locks and reads, or says why not. It never waits for a lock, so no two commands can wait for
   * each other.
   */
  private ShardWire.Reading vote(Envelope envelope) {
    View view = run.forCommand();
    List<Hold> holds = envelope.holds().stream().filter(hold -> hold.shard() == shard()).toList();
    try {
      for (Hold hold : holds) {
        // A lock covers all beneath it, so none may be there.
        Want.tree(hold.want().path())
            .objection(shard(), view)
            .ifPresent(
                failure -> {
                  throw new CommandFailure(
                      Failure.of(
                          Code.of(failure.code()).orElseThrow(),
                          failure.subject(),
                          hold.want().reach().number()));
                });
      }
      // The step that decides carries the envelope, and every participant's holds and items.
      Notes notes =
          new Notes(
              view,
              (Limits.CROSSING_BYTES - 2L * envelope.encode().size())
                  / envelope.participants().size());
      for (Hold hold : holds) {
        notes.read(hold.want());
        view.put(new Leaf(SystemKeys.lock(hold.want().path()), envelope.id().bytes()));
      }
      return ShardWire.Reading.newBuilder()
          .addAllHolds(Hold.encode(holds))
          .addAllItems(notes.items.values())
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
    Testimony said = run.testimony();
    if (said.shard() != prepared.getCoordinator()) {
      throw Testimony.refusal(Rule.SAME_CHAIN);
    }
    ShardWire.Effects effects =
        said.read(
            SystemKeys.decision(id),
            (leaf, attachment) -> SystemRecords.effects(leaf, attachment.get()));
    List<ChangeLog.Change> changes =
        Testimony.checked(() -> effects.getChangesList().stream().map(Items::change).toList());
    List<Want> locked =
        Hold.wantsOf(
            shard(),
            Hold.decode(
                SystemRecords.reading(own, run.view.attachment(own, prepared.getAttachmentSize()))
                    .getHoldsList()));
    locked.forEach(want -> run.view.charge((long) UNLOCK_FUEL + want.path().key().size()));
    return () -> {
      said.note(run.books);

      Holdings holdings = new Holdings(locked);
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
      locked.forEach(want -> run.books.delete(SystemKeys.lock(want.path())));
      run.books.delete(own.key());
      run.books.put(new Leaf(SystemKeys.finished(id), SystemKeys.PRESENT));
    };
  }

  /** The mark of a finished envelope stops it from being prepared again, until its expiry does. */
  static void dropExpiredMarks(View books, Instant now, long most) {
    Bytes bound =
        SystemKeys.FINISHED.append(
            new ByteWriter().u64(Math.max(1, now.getEpochSecond())).toBytes());
    books
        .scan(new Range(SystemKeys.FINISHED, bound), most)
        .forEach(mark -> books.delete(mark.key()));
  }

  private boolean apply(ChangeLog.Change change, Holdings holdings, ByteString signer, TxId id) {
    KeyPath path = KeyPath.fromKey(change.key());
    return run.part(
        (view, tree) -> {
          view.charge(Fuel.STEP);
          if (holdings.names(Want.value(path))
              || (holdings.has(Want.tree(KeyPath.ROOT))
                  && Places.isAt(
                      shard(), Places.of(view.find(SystemKeys.place(path.directory())))))) {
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
    private final View view;
    private final long most;
    private long bytes;

    Notes(View view, long most) {
      this.view = view;
      this.most = most;
    }

    void read(Want want) {
      add(want.path().key(), view.find(want.path().key()));
      if (want.reach() == Want.Reach.TREE) {
        view.walk(
            want.path().descendants(),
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
            Items.of(
                KeyPath.fromKey(key),
                held == null ? null : view.value(requireNonNull(leaf), held),
                beneath);
        view.charge((long) Fuel.STORED_BYTE * item.getSerializedSize());
        bytes += Items.OVERHEAD + item.getSerializedSize();
        if (bytes > most) {
          throw new CommandFailure(Code.TOO_MUCH_ACROSS, "", Math.max(0, most));
        }
        items.put(key, item);
      }
    }
  }
}
