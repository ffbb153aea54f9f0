package io.quorate.proxy.shards;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.shard.Shard;
import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Receipts;
import io.quorate.proxy.Safeguards;
import io.quorate.proxy.Settings;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.Written;
import io.quorate.proxy.files.Profile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * A client's connection to a whole tree, on one chain or on shards. It is safe for many threads.
 */
public final class Tree implements AutoCloseable {
  /** Stands for no choice of a shard. */
  public static final int ANY = 0;

  final Path profileFile;

  final Shards shards;
  final Atlas atlas;
  final int chosen;
  private final int main;

  private Tree(Path profileFile, Shards shards, Atlas atlas, int main, int chosen) {
    this.profileFile = profileFile;
    this.shards = shards;
    this.atlas = atlas;
    this.main = main;
    this.chosen = chosen;
  }

  public static Tree open(Path profileFile, Settings settings, int chosen) {
    return open(profileFile, settings, chosen, trust -> settings.safeguards());
  }

  /**
   * The settings' nodes, and the witnesses and verdict that go with a trust, are those of the
   * chosen shard, or without one of the profile's own.
   */
  public static Tree open(
      Path profileFile, Settings settings, int chosen, Function<Trust, Safeguards> safeguards) {
    Profile profile = Profile.read(profileFile);
    int own = Shard.numberOf(profile.trust().chainId());
    int main = chosen == ANY ? own : chosen;
    Members members = new Members(profileFile);
    if (own != 0 && members.files().isEmpty()) {
      try (Proxy proxy =
          new Proxy(profileFile, main == own ? settings : settings.withNodes(List.of()))) {
        members.write(proxy.readSettled().shards());
      }
    }
    List<Path> files = own == 0 ? List.of() : members.files();
    Safeguards asked =
        safeguards.apply(
            main >= Shard.FIRST && main <= files.size()
                ? Profile.read(files.get(main - 1)).trust()
                : profile.trust());
    Shards shards =
        new Shards(
            files.size(),
            shard -> {
              Path file = shard == own ? profileFile : files.get(shard - 1);
              Profile known = Profile.read(file);
              return new Proxy(
                  file,
                  (known.directory().isEmpty() ? known.finding(profile.directory()) : known)
                      .reaching(known.nodes(), profile.pass().orElse(known.pass()))
                      .judgedBy(profile.safeguards().judge()),
                  shard == main
                      ? settings.withSafeguards(asked)
                      : settings.withNodes(List.of()).withSafeguards(judgeOf(asked)));
            });
    var unused = shards.get(main);
    return new Tree(profileFile, shards, new Atlas(shards), main, chosen);
  }

  /** One Judge serves all shards. */
  private static Safeguards judgeOf(Safeguards safeguards) {
    return new Safeguards(safeguards.judge(), List.of(), Long.MAX_VALUE);
  }

  /** Returns this same connection, with every read confined to one shard. */
  public Tree only(int shard) {
    var unused = shards.get(shard);
    return new Tree(profileFile, shards, atlas, shard, shard);
  }

  public boolean isSharded() {
    return main != 0;
  }

  public Shards shards() {
    return shards;
  }

  /** Returns the chosen shard's chain, or without one the profile's own. */
  public Proxy main() {
    return shards.get(main);
  }

  public Proxy of(Written written) {
    return shards.get(Shard.numberOf(written.provedBy()));
  }

  /** Returns the chain that serves a key now. */
  public Proxy ownerOf(KeyPath key) {
    return isSharded() ? read(When.NEWEST, List.of(Want.value(key))).proxy() : main();
  }

  /** Reads a key's newest value. On one chain, callers that wait at the same time share a proof. */
  public CompletableFuture<Optional<Bytes>> get(KeyPath key) {
    return !isSharded()
        ? main().get(key)
        : CompletableFuture.supplyAsync(
            () -> values(When.NEWEST, List.of(key)).only().get(key), shards.threads);
  }

  public Cut values(When when, List<KeyPath> keys) {
    Limits.check("The read", keys.size(), "keys", Limits.KEYS_AT_ONCE);
    return read(
        when,
        keys.stream()
            .map(key -> new Want(key, key.isRoot() ? Want.Reach.SUM : Want.Reach.VALUE))
            .toList());
  }

  public Cut beneath(When when, KeyPath key) {
    return read(when, List.of(Want.tree(key)));
  }

  /**
   * Returns the state that a history goes back from. The past of a chosen shard can be asked for
   * whoever owns the key.
   */
  public Cut history(When when, KeyPath key, boolean recursive) {
    return read(
        when,
        when.past() && chosen != ANY
            ? List.of()
            : List.of(recursive ? Want.tree(key) : Want.value(key)));
  }

  /** Waits for as long as a key is locked or moving, up to the timeout. */
  public Cut read(When when, List<Want> wants) {
    if (!isSharded() || wants.isEmpty()) {
      return new Cut(
          shards, shards.each(List.of(main), shard -> when.state().apply(main())), Map.of());
    }
    Set<KeyPath> directories = Atlas.directories(wants);
    for (Backoff backoff = new Backoff(main().nodes().newDeadline()); ; ) {
      String obstacle = "A directory is moving between shards.";
      Map<KeyPath, Integer> owners = owners(directories).orElse(null);
      if (owners != null) {
        Map<Integer, List<Want>> parts = split(wants, owners);
        if (when.oneShard() && parts.size() > 1) {
          throw new InputException(
              "Each shard has heights of its own, and this read needs the shards %s. Leave the"
                  + " height out, or choose a shard, as with --shard.",
              parts.keySet());
        }
        NavigableMap<Integer, Snapshot> states =
            shards.each(parts.keySet(), shard -> when.state().apply(shards.get(shard)));
        Failure failure =
            shards
                .each(
                    parts.keySet(),
                    shard ->
                        requireNonNull(states.get(shard))
                            .objection(requireNonNull(parts.get(shard))))
                .values()
                .stream()
                .flatMap(Optional::stream)
                .findFirst()
                .orElse(null);
        Cut cut = new Cut(shards, states, owners);
        if (failure == null && cut.isConsistent()) {
          return cut;
        }
        obstacle =
            failure != null
                ? failure.message()
                : "The node of one shard is behind what another shard has heard of it.";
        boolean elsewhere = failure != null && failure.is(Code.ELSEWHERE);
        if (elsewhere) {
          atlas.forget(directories);
        }
        if (when.past()
            ? !elsewhere || owners(directories).filter(owners::equals).isPresent()
            : elsewhere && chosen != ANY) {
          throw new InputException(
              "%s, %s%s",
              states.values().stream()
                  .map(state -> "shard " + state.shard() + " at height " + state.height())
                  .collect(joining(" and ", "On ", "")),
              obstacle,
              elsewhere ? " 'quorate history' shows where it was at each change." : "");
        }
      }
      if (!backoff.pause()) {
        throw new UnreachableException("The read did not come through in time. " + obstacle);
      }
    }
  }

  /** Returns the shard that now serves each directory. */
  public Map<KeyPath, Integer> locate(Set<KeyPath> directories) {
    atlas.forget(directories);
    for (Backoff backoff = new Backoff(main().nodes().newDeadline()); ; ) {
      Optional<Map<KeyPath, Integer>> owners = owners(directories);
      if (owners.isPresent()) {
        return owners.get();
      }
      if (!backoff.pause()) {
        throw Router.moving();
      }
    }
  }

  /**
   * Returns what is trusted of a receipt's chain. One that is no shard of this tree fails against
   * the main one's.
   */
  public Receipts.Anchor anchor(String chainId) {
    int shard = Shard.numberOf(chainId);
    Proxy proxy = shards.numbers().contains(shard) ? shards.get(shard) : main();
    return new Receipts.Anchor(proxy.light().profile().trust(), proxy.firstFalseHeader());
  }

  /** Returns a writer that signs with this key. Close it before the tree. */
  public TreeWriter writer(SigningKey key, Dispatcher.Policy policy) {
    return new TreeWriter(this, key, policy);
  }

  List<Integer> asked() {
    return chosen == ANY ? shards.numbers() : List.of(chosen);
  }

  private Optional<Map<KeyPath, Integer>> owners(Set<KeyPath> directories) {
    return chosen != ANY
        ? Optional.of(
            directories.stream().collect(toMap(directory -> directory, directory -> chosen)))
        : atlas
            .locate(directories)
            .map(
                found ->
                    found.entrySet().stream()
                        .collect(toMap(Map.Entry::getKey, place -> place.getValue().shard())));
  }

  private Map<Integer, List<Want>> split(List<Want> wants, Map<KeyPath, Integer> owners) {
    Map<Integer, List<Want>> parts = new TreeMap<>();
    for (Want want : wants) {
      (want.isEverywhere() ? asked() : List.of(owners.getOrDefault(want.path().directory(), main)))
          .forEach(shard -> parts.computeIfAbsent(shard, unused -> new ArrayList<>()).add(want));
    }
    return parts;
  }

  @Override
  public void close() {
    shards.close();
  }
}
