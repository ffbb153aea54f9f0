package io.quorate.proxy.tree;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.quorate.client.UnreachableException;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.runtime.Backoff;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.shards.ShardClients;
import io.quorate.proxy.shards.ShardMap;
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
public final class TreeClient implements AutoCloseable {
  /** Stands for no choice of a shard. */
  public static final int ANY = 0;

  public final Path profileFile;

  public final ShardClients shards;
  public final ShardMap shardMap;
  public final int chosen;
  private final int main;

  private TreeClient(
      Path profileFile, ShardClients shards, ShardMap shardMap, int main, int chosen) {
    this.profileFile = profileFile;
    this.shards = shards;
    this.shardMap = shardMap;
    this.main = main;
    this.chosen = chosen;
  }

  public static TreeClient open(Path profileFile, ClientSettings settings, int chosen) {
    return open(profileFile, settings, chosen, trust -> settings.safeguards());
  }

  /**
   * The settings' nodes, and the witnesses and verdict that go with a trust, are those of the
   * chosen shard, or without one of the profile's own.
   */
  public static TreeClient open(
      Path profileFile,
      ClientSettings settings,
      int chosen,
      Function<Trust, Safeguards> safeguards) {
    Profile profile = Profile.read(profileFile);
    int own = Shard.numberOf(profile.trust().chainId());
    int main = chosen == ANY ? own : chosen;
    ShardProfiles members = new ShardProfiles(profileFile);
    if (own != 0 && members.files().isEmpty()) {
      try (ChainClient chain =
          new ChainClient(profileFile, main == own ? settings : settings.withNodes(List.of()))) {
        members.write(chain.readSettled().shards());
      }
    }
    List<Path> files = own == 0 ? List.of() : members.files();
    Safeguards asked =
        safeguards.apply(
            main >= Shard.FIRST && main <= files.size()
                ? Profile.read(files.get(main - 1)).trust()
                : profile.trust());
    ShardClients shards =
        new ShardClients(
            files.size(),
            shard -> {
              Path file = shard == own ? profileFile : files.get(shard - 1);
              Profile known = Profile.read(file);
              return new ChainClient(
                  file,
                  (known.aggregators().isEmpty() ? known.finding(profile.aggregators()) : known)
                      .reaching(known.nodes(), profile.credentials().orElse(known.credentials()))
                      .judgedBy(profile.safeguards().judge()),
                  shard == main
                      ? settings.withSafeguards(asked)
                      : settings.withNodes(List.of()).withSafeguards(judgeOf(asked)));
            });
    var unused = shards.get(main);
    return new TreeClient(profileFile, shards, new ShardMap(shards), main, chosen);
  }

  /** One Judge serves all shards. */
  private static Safeguards judgeOf(Safeguards safeguards) {
    return new Safeguards(safeguards.judge(), List.of(), Long.MAX_VALUE);
  }

  /** Returns this same connection, with every read confined to one shard. */
  public TreeClient only(int shard) {
    var unused = shards.get(shard);
    return new TreeClient(profileFile, shards, shardMap, shard, shard);
  }

  public boolean isSharded() {
    return main != 0;
  }

  public ShardClients shards() {
    return shards;
  }

  /** Returns the chosen shard's chain, or without one the profile's own. */
  public ChainClient main() {
    return shards.get(main);
  }

  public ChainClient of(ProvedWrite written) {
    return shards.get(Shard.numberOf(written.provedBy()));
  }

  /** Returns the chain that serves a key now. */
  public ChainClient ownerOf(KeyPath key) {
    return isSharded()
        ? read(ReadConsistency.NEWEST, List.of(KeyAccess.value(key))).chain()
        : main();
  }

  /** Reads a key's newest value. On one chain, callers that wait at the same time share a proof. */
  public CompletableFuture<Optional<Bytes>> get(KeyPath key) {
    return !isSharded()
        ? main().get(key)
        : CompletableFuture.supplyAsync(
            () -> values(ReadConsistency.NEWEST, List.of(key)).only().get(key), shards.threads);
  }

  public ConsistentCut values(ReadConsistency when, List<KeyPath> keys) {
    Limits.check("The read", keys.size(), "keys", Limits.KEYS_AT_ONCE);
    return read(
        when,
        keys.stream()
            .map(
                key ->
                    new KeyAccess(key, key.isRoot() ? KeyAccess.Reach.SUM : KeyAccess.Reach.VALUE))
            .toList());
  }

  public ConsistentCut beneath(ReadConsistency when, KeyPath key) {
    return read(when, List.of(KeyAccess.tree(key)));
  }

  /**
   * Returns the state that a history goes back from. The past of a chosen shard can be asked for
   * whoever owns the key.
   */
  public ConsistentCut history(ReadConsistency when, KeyPath key, boolean recursive) {
    return read(
        when,
        when.past() && chosen != ANY
            ? List.of()
            : List.of(recursive ? KeyAccess.tree(key) : KeyAccess.value(key)));
  }

  /** Waits for as long as a key is locked or moving, up to the timeout. */
  public ConsistentCut read(ReadConsistency when, List<KeyAccess> accesses) {
    if (!isSharded() || accesses.isEmpty()) {
      return new ConsistentCut(
          shards, shards.each(List.of(main), shard -> when.state().apply(main())), Map.of());
    }
    Set<KeyPath> directories = ShardMap.directories(accesses);
    for (Backoff backoff = new Backoff(main().nodes().newDeadline()); ; ) {
      String obstacle = "A directory is moving between shards.";
      Map<KeyPath, Integer> owners = owners(directories).orElse(null);
      if (owners != null) {
        Map<Integer, List<KeyAccess>> parts = split(accesses, owners);
        if (when.oneShard() && parts.size() > 1) {
          throw new InputException(
              "Each shard has heights of its own, and this read needs the shards %s. Leave the"
                  + " height out, or choose a shard, as with --shard.",
              parts.keySet());
        }
        NavigableMap<Integer, ProvedState> states =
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
        ConsistentCut cut = new ConsistentCut(shards, states, owners);
        if (failure == null && cut.isConsistent()) {
          return cut;
        }
        obstacle =
            failure != null
                ? failure.message()
                : "The node of one shard is behind what another shard has heard of it.";
        boolean elsewhere = failure != null && failure.is(Code.ELSEWHERE);
        if (elsewhere) {
          shardMap.forget(directories);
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
    shardMap.forget(directories);
    for (Backoff backoff = new Backoff(main().nodes().newDeadline()); ; ) {
      Optional<Map<KeyPath, Integer>> owners = owners(directories);
      if (owners.isPresent()) {
        return owners.get();
      }
      if (!backoff.pause()) {
        throw CommandRouter.moving();
      }
    }
  }

  /**
   * Returns what is trusted of a receipt's chain. One that is no shard of this tree fails against
   * the main one's.
   */
  public Receipts.Anchor anchor(String chainId) {
    int shard = Shard.numberOf(chainId);
    ChainClient chain = shards.numbers().contains(shard) ? shards.get(shard) : main();
    return new Receipts.Anchor(chain.light().profile().trust(), chain.firstFalseHeader());
  }

  /** Returns a writer that signs with this key. Close it before the tree. */
  public TreeWriter writer(SigningKey key, Dispatcher.Policy policy) {
    return new TreeWriter(this, key, policy);
  }

  public List<Integer> asked() {
    return chosen == ANY ? shards.numbers() : List.of(chosen);
  }

  private Optional<Map<KeyPath, Integer>> owners(Set<KeyPath> directories) {
    return chosen != ANY
        ? Optional.of(
            directories.stream().collect(toMap(directory -> directory, directory -> chosen)))
        : shardMap
            .locate(directories)
            .map(
                found ->
                    found.entrySet().stream()
                        .collect(
                            toMap(Map.Entry::getKey, location -> location.getValue().shard())));
  }

  private Map<Integer, List<KeyAccess>> split(
      List<KeyAccess> accesses, Map<KeyPath, Integer> owners) {
    Map<Integer, List<KeyAccess>> parts = new TreeMap<>();
    for (KeyAccess access : accesses) {
      (access.isEverywhere()
              ? asked()
              : List.of(owners.getOrDefault(access.path().directory(), main)))
          .forEach(shard -> parts.computeIfAbsent(shard, unused -> new ArrayList<>()).add(access));
    }
    return parts;
  }

  @Override
  public void close() {
    shards.close();
  }
}
