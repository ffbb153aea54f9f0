package io.quorate.proxy.shards;

import io.quorate.protocol.InputException;
import io.quorate.protocol.shard.Shard;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Safeguards;
import io.quorate.proxy.Settings;
import io.quorate.proxy.Threads;
import io.quorate.proxy.files.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.Pass;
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
public final class Shards implements AutoCloseable {
  private static final Duration FOR_EVER = Duration.ofDays(36_500);

  final ExecutorService threads =
      Executors.newCachedThreadPool(task -> Threads.daemon("quorate-shards", task));
  private final List<Integer> numbers;
  private final IntFunction<Proxy> connect;
  private final Map<Integer, Proxy> open = new ConcurrentHashMap<>();
  private volatile boolean closed;

  Shards(int count, IntFunction<Proxy> connect) {
    this.numbers = count == 0 ? List.of(0) : IntStream.rangeClosed(1, count).boxed().toList();
    this.connect = connect;
  }

  /**
   * Connects as a node does. It trusts what its own state does, for as long as that does, and saves
   * nothing.
   */
  public static Shards of(
      List<Shard> known,
      int own,
      NodeAddress engine,
      List<NodeAddress> directory,
      Pass pass,
      Path noFile) {
    return new Shards(
        known.size(),
        number -> {
          Shard shard = known.get(number - 1);
          return new Proxy(
              noFile,
              new Profile(
                  number == own ? List.of(engine) : NodeAddress.parse(shard.nodes()),
                  null,
                  FOR_EVER,
                  shard.trust(),
                  0,
                  Instant.now(),
                  Safeguards.NONE,
                  pass,
                  directory),
              Settings.DEFAULT);
        });
  }

  public List<Integer> numbers() {
    return numbers;
  }

  public Proxy get(int shard) {
    if (!numbers.contains(shard)) {
      throw numbers.contains(0)
          ? new InputException("This tree has no shards.")
          : new InputException(
              "The shards are 1 to %d. There is no shard %d.", numbers.size(), shard);
    }
    Proxy proxy = open.computeIfAbsent(shard, connect::apply);
    if (closed) {
      proxy.close();
    }
    return proxy;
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

  boolean isClosed() {
    return closed;
  }

  /** The threads end when they are idle, and work that is under way fails on its closed proxy. */
  @Override
  public void close() {
    closed = true;
    open.values().forEach(Proxy::close);
  }
}
