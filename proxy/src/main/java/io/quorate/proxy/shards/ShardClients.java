package io.quorate.proxy.shards;

import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.InputException;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.runtime.Permits;
import io.quorate.proxy.runtime.Scheduler;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A connection to each shard of a tree, made when it is first needed. A tree on one chain has the
 * one shard 0.
 */
public final class ShardClients implements AutoCloseable {
  private final Environment environment;
  private final List<Integer> numbers;
  private final IntFunction<ChainClient> connect;
  private final Map<Integer, Permits> connecting;
  private final Map<Integer, ChainClient> open = new ConcurrentHashMap<>();
  private volatile boolean closed;

  private ShardClients(int count, IntFunction<ChainClient> connect, Environment environment) {
    this.environment = environment;
    this.numbers = count == 0 ? List.of(0) : IntStream.rangeClosed(1, count).boxed().toList();
    this.connect = connect;
    this.connecting =
        numbers.stream()
            .collect(toMap(shard -> shard, shard -> new Permits(environment.scheduler(), 1)));
  }

  /**
   * Connects as a user does, by a profile and those of the other shards beside it.
   *
   * @param main the shard that the settings' nodes, witnesses and verdict are of
   * @param safeguards gives what the user asks for, given that shard's trust
   */
  public static ShardClients of(
      Path profileFile, ClientSettings settings, int main, Function<Trust, Safeguards> safeguards) {
    Profile profile = Profile.read(profileFile);
    int own = Shard.numberOf(profile.trust().chainId());
    ClientSettings elsewhere = settings.withNodes(List.of());
    ShardProfiles profiles = new ShardProfiles(profileFile);
    if (own != 0 && profiles.files().isEmpty()) {
      try (ChainClient chain = new ChainClient(profileFile, main == own ? settings : elsewhere)) {
        profiles.write(chain.readSettled().shards(), settings.environment().now());
      }
    }
    List<Path> files = profiles.files();
    Safeguards asked =
        safeguards.apply(
            main >= Shard.FIRST && main <= files.size()
                ? Profile.read(files.get(main - 1)).trust()
                : profile.trust());
    return new ShardClients(
        files.size(),
        shard -> {
          Path file = shard == own ? profileFile : files.get(shard - 1);
          return new ChainClient(
              file,
              Profile.read(file).asShardOf(profile),
              shard == main
                  ? settings.withSafeguards(asked)
                  : elsewhere.withSafeguards(Safeguards.judgedBy(asked.judge())));
        },
        settings.environment());
  }

  /**
   * Connects as a node does. It trusts what its own state does, for as long as that does, and saves
   * nothing.
   *
   * @param own a profile of the node's own shard, with its engine as the only node
   */
  public static ShardClients of(
      List<Shard> known, Profile own, Path noFile, Environment environment) {
    return new ShardClients(
        known.size(),
        number -> {
          Shard shard = known.get(number - 1);
          return new ChainClient(
              noFile,
              Profile.fresh(shard.trust(), environment.now())
                  .withTrustingPeriod(Scheduler.FOR_EVER)
                  .reaching(
                      number == Shard.numberOf(own.trust().chainId())
                          ? own.nodes()
                          : NodeAddress.parse(shard.nodes()))
                  .asShardOf(own),
              ClientSettings.DEFAULT.withEnvironment(environment));
        },
        environment);
  }

  public List<Integer> numbers() {
    return numbers;
  }

  public Environment environment() {
    return environment;
  }

  public ChainClient get(int shard) {
    ChainClient known = open.get(shard);
    if (known != null) {
      return known;
    }
    Permits lock = connecting.get(shard);
    if (lock == null) {
      throw numbers.size() == 1
          ? new InputException("This tree has no shards.")
          : new InputException(
              "The shards are 1 to %d. There is no shard %d.", numbers.size(), shard);
    }
    return lock.holding(() -> Optional.ofNullable(open.get(shard)).orElseGet(() -> connect(shard)));
  }

  private ChainClient connect(int shard) {
    ChainClient chain = connect.apply(shard);
    open.put(shard, chain);
    if (closed) {
      chain.close();
    }
    return chain;
  }

  /** Asks several at once, and throws the first one's failure. */
  @CanIgnoreReturnValue
  public <T> NavigableMap<Integer, T> each(Collection<Integer> shards, IntFunction<T> question) {
    NavigableMap<Integer, T> answers = new TreeMap<>();
    if (shards.size() == 1) {
      shards.forEach(shard -> answers.put(shard, question.apply(shard)));
    } else {
      begin(shards, question)
          .forEach((shard, answer) -> answers.put(shard, environment.scheduler().join(answer)));
    }
    return answers;
  }

  /** Asks all at once, and returns when each has answered or failed. */
  public <T> NavigableMap<Integer, CompletableFuture<T>> attemptEach(
      Collection<Integer> shards, IntFunction<T> question) {
    NavigableMap<Integer, CompletableFuture<T>> answers = begin(shards, question);
    environment.scheduler().join(Futures.all(answers.values()).handle((all, failure) -> true));
    return answers;
  }

  public <T> NavigableMap<Integer, CompletableFuture<T>> begin(
      Collection<Integer> shards, IntFunction<T> question) {
    NavigableMap<Integer, CompletableFuture<T>> answers = new TreeMap<>();
    shards.forEach(
        shard -> answers.put(shard, environment.scheduler().async(() -> question.apply(shard))));
    return answers;
  }

  public boolean isClosed() {
    return closed;
  }

  /** Work that is under way fails on its closed client. */
  @Override
  public void close() {
    closed = true;
    open.values().forEach(ChainClient::close);
  }
}
