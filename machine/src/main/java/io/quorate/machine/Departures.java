package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.shard.Places;
import io.quorate.protocol.shard.Shard;
import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.StateWire;

/**
 * The statements that send a directory on its way. From then on nobody serves it, until it has all
 * arrived.
 */
record Departures(View view, StateWire.Chain chain) {
  /** Returns whether the directory was new, and so has left. */
  boolean home(Statement.Home home, Rights rights) {
    rights.checkWrite(home.key(), null);
    KeyPath directory = home.key().directory();
    if (view.find(SystemKeys.place(directory)) != null
        || Entry.of(view.find(directory.key())).value() != null
        || view.beneath(directory.key()).valued() > 0) {
      return false;
    }
    plan(
            directory,
            home.shard(),
            view.find(SystemKeys.removal(directory)) != null
                || view.base(directory.key()) != null
                || Want.tree(directory).isLocked(view))
        .run();
    return true;
  }

  Runnable plan(Statement.Move move) {
    return plan(move.directory(), move.shard(), true);
  }

  Runnable plan(Statement.TrustShard trust) {
    Shard shard = trust.shard();
    Leaf known = view.find(SystemKeys.peer(shard.number()));
    if (known == null) {
      throw new CommandFailure(Code.NO_SUCH_SHARD, "", shard.number());
    }
    // Under the same chain, what has been proved of it since its root still holds.
    Shard old = Shard.read(known);
    Shard kept = old.chainId().equals(shard.chainId()) ? old : shard;
    Bytes mark = SystemKeys.forgotten(shard.number());
    return () -> {
      view.put(
          new Shard(kept.chainId(), kept.from(), kept.validators(), shard.nodes(), kept.seen())
              .toLeaf());
      // A chain that takes over begins below the old one's last heights.
      if (!kept.equals(old) && view.find(mark) != null) {
        view.delete(mark);
      }
    };
  }

  /** Locks within the directory may stay: the receiver waits for their end. */
  private Runnable plan(KeyPath directory, int to, boolean hasPast) {
    ShardWire.Place place = Places.of(view.find(SystemKeys.place(directory)));
    if (chain.getShard() != 0 && place.getShard() != chain.getShard()) {
      throw new CommandFailure(Code.ELSEWHERE, directory);
    } else if (to == Shard.FIRST && to == chain.getShard() && place.getEpoch() == 0) {
      // It stays, and is no longer a new directory that may be given a home.
      return () -> write(view, chain, directory, place.toBuilder().setEpoch(1).build());
    } else if (to < Shard.FIRST || to > chain.getShards() || to == chain.getShard()) {
      throw new CommandFailure(Code.NO_SUCH_SHARD, "", to);
    } else if (place.getMoving() || Want.value(KeyPath.ROOT).isLocked(view)) {
      throw new CommandFailure(Code.LOCKED, directory);
    }
    return () ->
        write(
            view,
            chain,
            directory,
            place.toBuilder()
                .setShard(to)
                .setEpoch(place.getEpoch() + 1)
                .setMoving(true)
                .setUnused(!hasPast)
                .build());
  }

  /**
   * Stores a place, lists it among the moves for as long as it is one, and counts the change of the
   * map.
   */
  static void write(View view, StateWire.Chain chain, KeyPath directory, ShardWire.Place place) {
    ShardWire.Place before = Places.of(view.find(SystemKeys.place(directory)));
    if (chain.getShard() == Shard.FIRST && before.getEpoch() != place.getEpoch()) {
      view.put(
          new Leaf(
              SystemKeys.MAP,
              Bytes.of(
                  ShardWire.Map.newBuilder()
                      .setVersion(SystemRecords.mapVersion(view.find(SystemKeys.MAP)) + 1)
                      .build())));
    }
    view.put(Places.toLeaf(directory, place));
    view.find(SystemKeys.move(directory));
    if (place.getMoving()) {
      view.put(new Leaf(SystemKeys.move(directory), SystemKeys.PRESENT));
    } else {
      view.delete(SystemKeys.move(directory));
    }
  }
}
