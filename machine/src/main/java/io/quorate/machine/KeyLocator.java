package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.KeyAccess;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where one command finds each key: on its own shard, or in what it was brought of others. */
final class KeyLocator {
  private final MeteredState home;
  private final int shard;
  private final Set<KeyAccess> entered = new HashSet<>();
  private final List<ChangeLog.Change> exported = new ArrayList<>();
  private long exportedBytes;
  private @Nullable RemoteState foreign;
  private WritePermits permits = WritePermits.NONE;
  private boolean readOnly;

  /** Takes the shard's number. With 0, every key is at home and free. */
  KeyLocator(MeteredState home, int shard, @Nullable RemoteState foreign) {
    this.home = home;
    this.shard = shard;
    this.foreign = foreign;
  }

  /** Makes a coordinator's, with what the participants have locked. */
  KeyLocator(MeteredState home, int shard, RemoteState locked, WritePermits permits) {
    this(home, shard, locked);
    this.permits = permits;
  }

  WritePermits permits() {
    return permits;
  }

  MeteredState home() {
    return home;
  }

  /** Returns what the command wrote to other shards' keys. */
  List<ChangeLog.Change> exported() {
    return exported;
  }

  /** Returns where a key's value is. */
  MeteredState of(KeyPath path) {
    return shard == 0 ? home : of(KeyAccess.value(path)).get(0);
  }

  /** Returns where the parts are. Only the root has two. */
  List<MeteredState> of(KeyAccess access) {
    if (shard == 0 || (access.path().isRoot() && !access.isEverywhere())) {
      return List.of(home);
    }
    RemoteState others = foreign;
    if (others != null && others.names(access)) {
      return List.of(others.view());
    }
    Failure failure =
        readOnly
            ? access.failure(Code.ELSEWHERE)
            : entered.contains(access)
                ? null
                : Barriers.objection(access, shard, home).orElse(null);
    if (failure != null) {
      if (failure.is(Code.ELSEWHERE) && others != null && others.hasRoot(KeyAccess.Reach.TREE)) {
        // It is not among what the others have read if it is still on its way from here.
        if (home.hasAny(Range.under(SystemKeys.MOVES))) {
          throw new CommandFailure(access.failure(Code.LOCKED));
        }
        return List.of(others.view());
      }
      throw new CommandFailure(failure);
    }
    entered.add(access);
    if (!access.isEverywhere()) {
      return List.of(home);
    }
    if (others == null || !others.hasRoot(access.reach())) {
      throw new CommandFailure(access.failure(Code.ELSEWHERE));
    }
    return List.of(home, others.view());
  }

  void checkWritable(KeyPath path) {
    if (readOnly) {
      throw new CommandFailure(Code.HAS_EFFECTS, path);
    }
  }

  void export(ChangeLog.Change change) {
    exportedBytes +=
        ShardItems.OVERHEAD
            + change.key().size()
            + (change.value() == null ? 0L : change.value().size());
    if (exportedBytes > Limits.CROSSING_BYTES) {
      throw new CommandFailure(Code.TOO_MUCH_ACROSS, "", Limits.CROSSING_BYTES);
    }
    exported.add(change);
  }

  /** Computes with these inputs alone. A failure ends the command, so nothing is put back then. */
  Bytes reading(RemoteState inputs, Supplier<Bytes> call) {
    RemoteState before = foreign;
    foreign = inputs;
    readOnly = true;
    Bytes result = call.get();
    foreign = before;
    readOnly = false;
    return result;
  }
}
