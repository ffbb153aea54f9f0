package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.state.LeafLookup;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;
import java.util.Map;

/**
 * The steps that carry a directory from one shard to another. No value changes, so they log no
 * change.
 */
record MoveSteps(StepRun run) {
  private record Row(ChangeLog.Change key, Bytes next) {}

  /**
   * Copies the next page, from a shard that proves that it has given the directory up and holds no
   * lock in it.
   */
  Runnable receive() {
    KeyPath directory = run.step.directory();
    VerifiedEvidence said = run.verifiedEvidence();
    LeafLookup source =
        said.read(0, Locations.standing(directory), page -> LeafLookup.of(page.leaves()));
    ShardWire.Location theirs =
        VerifiedEvidence.checked(() -> Locations.of(source.find(SystemKeys.location(directory))));
    ShardWire.Location own = own();
    boolean begun =
        own.getMoving() && own.getShard() == shard() && own.getEpoch() == theirs.getEpoch();
    StepRun.require(
        theirs.getMoving()
            && theirs.getShard() == shard()
            && !Barriers.isLocked(KeyAccess.tree(directory), source)
            && (begun
                || (!own.getMoving()
                    && own.getShard() != shard()
                    && own.getEpoch() < theirs.getEpoch()
                    && !Barriers.isLocked(KeyAccess.value(KeyPath.ROOT), run.view))));
    var location =
        begun
            ? own.toBuilder()
            : ShardWire.Location.newBuilder()
                .setShard(shard())
                .setEpoch(theirs.getEpoch())
                .setMoving(true)
                .setOrigin(theirs.getUnused() ? 0 : said.shard())
                .setOriginHeight(theirs.getUnused() ? 0 : said.header().stateHeight());
    Map.Entry<List<Row>, Ranges> page =
        said.readSome(
            1,
            Locations.rest(directory, location.build()),
            proved ->
                Map.entry(
                    proved.leaves().stream().map(leaf -> row(directory, leaf, proved)).toList(),
                    proved.rest()));
    return () -> {
      said.note(run.books);
      boolean whole = true;
      for (int i = 0; i < page.getKey().size() && whole; i++) {
        Row row = page.getKey().get(i);
        whole = run.part((view, tree) -> tree.apply(row.key()));
        location.setCursor(whole ? row.next().toByteString() : location.getCursor());
      }
      if (whole && page.getValue().isEmpty()) {
        location
            .setMoving(false)
            .clearCursor()
            .setHeight(run.block.height())
            .setTime(run.block.time().getEpochSecond());
      } else if (whole) {
        location.setCursor(page.getValue().list().get(0).from().toByteString());
      }
      MoveStatements.write(run.books, run.chain, directory, location.build());
    };
  }

  /**
   * On proof that the directory has arrived, the shard that it left erases it, and the first shard
   * corrects its map.
   */
  Runnable learn() {
    KeyPath directory = run.step.directory();
    VerifiedEvidence said = run.verifiedEvidence();
    ShardWire.Location theirs =
        said.read(SystemKeys.location(directory), (leaf, attachment) -> Locations.of(leaf));
    ShardWire.Location own = own();
    boolean arrived = Locations.isAt(said.shard(), theirs);
    StepRun.require(
        own.getShard() != shard()
            && (own.getMoving()
                ? said.shard() == own.getShard()
                    && (theirs.getEpoch() > own.getEpoch()
                        || (arrived && theirs.getEpoch() == own.getEpoch()))
                : shard() == Shard.FIRST && arrived && theirs.getEpoch() > own.getEpoch()));
    return () -> {
      said.note(run.books);
      MoveStatements.write(
          run.books,
          run.chain,
          directory,
          own.getMoving()
              ? erase(directory, own)
              : ShardWire.Location.newBuilder()
                  .setShard(said.shard())
                  .setEpoch(theirs.getEpoch())
                  .build());
    };
  }

  private ShardWire.Location erase(KeyPath directory, ShardWire.Location leaving) {
    var location = leaving.toBuilder();
    for (Range range : Locations.rest(directory, leaving).list()) {
      boolean fuelLeft =
          run.part(
              (walking, unused) ->
                  walking.walk(
                      range,
                      (key, leaf) -> {
                        if (!run.part(
                            (view, tree) -> tree.apply(new ChangeLog.Change(key, null)))) {
                          throw new CommandFailure(Code.OUT_OF_FUEL, "");
                        }
                        location.setCursor(key.append(0).toByteString());
                        return true;
                      }));
      if (!fuelLeft) {
        return location.build();
      }
    }
    return location.setMoving(false).clearCursor().build();
  }

  private static Row row(KeyPath directory, Leaf leaf, ProvedPage page) {
    ChangeLog.Change key =
        ShardItems.change(
            ShardItems.of(KeyPath.fromKey(leaf.key()), ShardItems.value(page, leaf), Tally.NONE));
    if (!key.key().equals(leaf.key()) || !directory.subtree().contains(key.key())) {
      throw new InputException("That is no key of the directory.");
    }
    return new Row(key, leaf.key().append(0));
  }

  private ShardWire.Location own() {
    return Locations.of(run.view.find(SystemKeys.location(run.step.directory())));
  }

  private int shard() {
    return run.chain.getShard();
  }
}
