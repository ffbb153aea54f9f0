package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.StateWire;

/**
 * The statements that send a directory on its way. From then on nobody serves it, until it has all
 * arrived.
 */
record MoveStatements(MeteredState view, StateWire.Chain chain) {
  /** Returns whether the directory was new, and so has left. */
  boolean home(Statement.Home home, Rights rights) {
    rights.checkWrite(home.key());
    KeyPath directory = home.key().directory();
    if (view.find(SystemKeys.location(directory)) != null
        || Entry.of(view.find(directory.key())).value() != null
        || view.beneath(directory.key()).valued() > 0) {
      return false;
    }
    plan(
            directory,
            home.shard(),
            view.find(SystemKeys.removal(directory)) != null
                || view.base(directory.key()) != null
                || Barriers.isLocked(KeyAccess.tree(directory), view))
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
    Shard old = SystemRecords.peer(known);
    Shard kept = old.chainId().equals(shard.chainId()) ? old : shard;
    Bytes mark = SystemKeys.forgotten(shard.number());
    return () -> {
      view.put(
          SystemRecords.peerLeaf(
              new Shard(
                  kept.chainId(), kept.from(), kept.validators(), shard.nodes(), kept.seen())));
      // A chain that takes over begins below the old one's last heights.
      if (!kept.equals(old) && view.find(mark) != null) {
        view.delete(mark);
      }
    };
  }

  /** Locks within the directory may stay: the receiver waits for their end. */
  private Runnable plan(KeyPath directory, int to, boolean hasPast) {
    ShardWire.Location location = Locations.of(view.find(SystemKeys.location(directory)));
    if (chain.getShard() != 0 && location.getShard() != chain.getShard()) {
      throw new CommandFailure(Code.ELSEWHERE, directory);
    } else if (to == Shard.FIRST && to == chain.getShard() && location.getEpoch() == 0) {
      // It stays, and is no longer a new directory that may be given a home.
      return () -> write(view, chain, directory, location.toBuilder().setEpoch(1).build());
    } else if (to < Shard.FIRST || to > chain.getShards() || to == chain.getShard()) {
      throw new CommandFailure(Code.NO_SUCH_SHARD, "", to);
    } else if (location.getMoving() || Barriers.isLocked(KeyAccess.value(KeyPath.ROOT), view)) {
      throw new CommandFailure(Code.LOCKED, directory);
    }
    return () ->
        write(
            view,
            chain,
            directory,
            location.toBuilder()
                .setShard(to)
                .setEpoch(location.getEpoch() + 1)
                .setMoving(true)
                .setUnused(!hasPast)
                .build());
  }

  /**
   * Stores a location, lists it among the moves for as long as it is one, and counts the change of
   * the map.
   */
  static void write(
      MeteredState view, StateWire.Chain chain, KeyPath directory, ShardWire.Location location) {
    ShardWire.Location before = Locations.of(view.find(SystemKeys.location(directory)));
    if (chain.getShard() == Shard.FIRST && before.getEpoch() != location.getEpoch()) {
      view.put(
          new Leaf(
              SystemKeys.MAP,
              Bytes.of(
                  ShardWire.Map.newBuilder()
                      .setVersion(SystemRecords.mapVersion(view.find(SystemKeys.MAP)) + 1)
                      .build())));
    }
    view.put(Locations.toLeaf(directory, location));
    view.find(SystemKeys.move(directory));
    if (location.getMoving()) {
      view.put(new Leaf(SystemKeys.move(directory), SystemKeys.PRESENT));
    } else {
      view.delete(SystemKeys.move(directory));
    }
  }
}
