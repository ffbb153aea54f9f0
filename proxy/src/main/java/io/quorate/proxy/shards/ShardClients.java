package io.quorate.proxy.shards;

import io.quorate.protocol.InputException;
import io.quorate.protocol.light.Shard;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.runtime.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A connection to each shard, made when it is first needed. A tree without shards has the one
 * number 0.
 */
public final class ShardClients implements AutoCloseable {
  private static final Duration FOR_EVER = Duration.ofDays(36_500);

  public final ExecutorService threads =
      Executors.newCachedThreadPool(task -> Threads.daemon("quorate-shards", task));
  private final List<Integer> numbers;
  private final IntFunction<ChainClient> connect;
  private final Map<Integer, ChainClient> open = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public ShardClients(int count, IntFunction<ChainClient> connect) {
    this.numbers = count == 0 ? List.of(0) : IntStream.rangeClosed(1, count).boxed().toList();
    this.connect = connect;
  }

  /**
   * Connects as a node does. It trusts what its own state does, for as long as that does, and saves
   * nothing.
   */
  public static ShardClients of(
      List<Shard> known,
      int own,
      NodeAddress engine,
      List<NodeAddress> directory,
      RpcCredentials credentials,
      Path noFile) {
    return new ShardClients(
        known.size(),
        number -> {
          Shard shard = known.get(number - 1);
          return new ChainClient(
              noFile,
              new Profile(
                  number == own ? List.of(engine) : NodeAddress.parse(shard.nodes()),
                  null,
                  FOR_EVER,
                  shard.trust(),
                  0,
                  Instant.now(),
                  Safeguards.NONE,
                  credentials,
                  directory),
              ClientSettings.DEFAULT);
        });
  }

  public List<Integer> numbers() {
    return numbers;
  }

  public ChainClient get(int shard) {
    if (!numbers.contains(shard)) {
      throw numbers.contains(0)
          ? new InputException("This tree has no shards.")
          : new InputException(
              "The shards are 1 to %d. There is no shard %d.", numbers.size(), shard);
    }
    ChainClient chain = open.computeIfAbsent(shard, connect::apply);
    if (closed) {
      chain.close();
    }
    return chain;
  }

  /** Asks several at once, and throws the first one's failure. */
  public <T> NavigableMap<Integer, T> each(Collection<Integer> shards, IntFunction<T> question) {
    NavigableMap<Integer, T> answers = new TreeMap<>();
    if (shards.size() == 1) {
      shards.forEach(shard -> answers.put(shard, question.apply(shard)));
    } else {
      begin(shards, question).forEach((shard, answer) -> answers.put(shard, Threads.await(answer)));
    }
    return answers;
  }

  public <T> NavigableMap<Integer, CompletableFuture<T>> begin(
      Collection<Integer> shards, IntFunction<T> question) {
    NavigableMap<Integer, CompletableFuture<T>> answers = new TreeMap<>();
    shards.forEach(
        shard ->
            answers.put(
                shard, CompletableFuture.supplyAsync(() -> question.apply(shard), threads)));
    return answers;
  }

  public boolean isClosed() {
    return closed;
  }

  /** The threads end when they are idle, and work that is under way fails on its closed proxy. */
  @Override
  public void close() {
    closed = true;
    open.values().forEach(ChainClient::close);
  }
}
