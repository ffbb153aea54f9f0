package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.shard.Places;
import io.quorate.protocol.shard.Shard;
import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;
import java.util.Map;

/**
 * The steps that carry a directory from one shard to another. No value changes, so they log no
 * change.
 */
record Transfer(StepRun run) {
  private record Row(ChangeLog.Change key, Bytes next) {}

  /**
   * Copies the next page, from a shard that proves that it has given the directory up and holds no
   * lock in it.
   */
  Runnable receive() {
    KeyPath directory = run.step.directory();
    Testimony said = run.testimony();
    Want.State source =
        said.read(0, Places.standing(directory), page -> Want.State.of(page.leaves()));
    ShardWire.Place theirs =
        Testimony.checked(() -> Places.of(source.find(SystemKeys.place(directory))));
    ShardWire.Place own = own();
    boolean begun =
        own.getMoving() && own.getShard() == shard() && own.getEpoch() == theirs.getEpoch();
    StepRun.require(
        theirs.getMoving()
            && theirs.getShard() == shard()
            && !Want.tree(directory).isLocked(source)
            && (begun
                || (!own.getMoving()
                    && own.getShard() != shard()
                    && own.getEpoch() < theirs.getEpoch()
                    && !Want.value(KeyPath.ROOT).isLocked(run.view))));
    var place =
        begun
            ? own.toBuilder()
            : ShardWire.Place.newBuilder()
                .setShard(shard())
                .setEpoch(theirs.getEpoch())
                .setMoving(true)
                .setOrigin(theirs.getUnused() ? 0 : said.shard())
                .setOriginHeight(theirs.getUnused() ? 0 : said.header().stateHeight());
    Map.Entry<List<Row>, Ranges> page =
        said.readSome(
            1,
            Places.rest(directory, place.build()),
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
        place.setCursor(whole ? row.next().toByteString() : place.getCursor());
      }
      if (whole && page.getValue().isEmpty()) {
        place
            .setMoving(false)
            .clearCursor()
            .setHeight(run.block.height())
            .setTime(run.block.time().getEpochSecond());
      } else if (whole) {
        place.setCursor(page.getValue().list().get(0).from().toByteString());
      }
      Departures.write(run.books, run.chain, directory, place.build());
    };
  }

  /**
   * On proof that the directory has arrived, the shard that it left erases it, and the first shard
   * corrects its map.
   */
  Runnable learn() {
    KeyPath directory = run.step.directory();
    Testimony said = run.testimony();
    ShardWire.Place theirs =
        said.read(SystemKeys.place(directory), (leaf, attachment) -> Places.of(leaf));
    ShardWire.Place own = own();
    boolean arrived = Places.isAt(said.shard(), theirs);
    StepRun.require(
        own.getShard() != shard()
            && (own.getMoving()
                ? said.shard() == own.getShard()
                    && (theirs.getEpoch() > own.getEpoch()
                        || (arrived && theirs.getEpoch() == own.getEpoch()))
                : shard() == Shard.FIRST && arrived && theirs.getEpoch() > own.getEpoch()));
    return () -> {
      said.note(run.books);
      Departures.write(
          run.books,
          run.chain,
          directory,
          own.getMoving()
              ? erase(directory, own)
              : ShardWire.Place.newBuilder()
                  .setShard(said.shard())
                  .setEpoch(theirs.getEpoch())
                  .build());
    };
  }

  private ShardWire.Place erase(KeyPath directory, ShardWire.Place leaving) {
    var place = leaving.toBuilder();
    for (Range range : Places.rest(directory, leaving).list()) {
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
                        place.setCursor(key.append(0).toByteString());
                        return true;
                      }));
      if (!fuelLeft) {
        return place.build();
      }
    }
    return place.setMoving(false).clearCursor().build();
  }

  private static Row row(KeyPath directory, Leaf leaf, ProvedPage page) {
    ChangeLog.Change key =
        Items.change(Items.of(KeyPath.fromKey(leaf.key()), Items.value(page, leaf), Tally.NONE));
    if (!key.key().equals(leaf.key()) || !directory.subtree().contains(key.key())) {
      throw new InputException("That is no key of the directory.");
    }
    return new Row(key, leaf.key().append(0));
  }

  private ShardWire.Place own() {
    return Places.of(run.view.find(SystemKeys.place(run.step.directory())));
  }

  private int shard() {
    return run.chain.getShard();
  }
}
