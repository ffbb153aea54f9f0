package io.quorate.proxy.routing;

import io.quorate.protocol.Limits;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Hold;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.shards.ShardClients;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One signer's writer on each shard, made when it is first needed. */
public final class ShardWriters implements AutoCloseable {
  private final ShardClients shards;
  private final MessageSigner key;
  private final DropDetector drops;
  private final Map<Integer, ChainWriter> writers = new ConcurrentHashMap<>();
  private volatile Consumer<Envelope> listener = envelope -> {};
  private volatile boolean closed;

  public ShardWriters(ShardClients shards, MessageSigner key) {
    this.shards = shards;
    this.key = key;
    this.drops = new DropDetector(key, shards.environment().scheduler());
  }

  public ChainWriter on(int shard) {
    ChainClient chain = shards.get(shard);
    ChainWriter writer =
        writers.computeIfAbsent(
            shard,
            unused ->
                chain.writer(
                    key,
                    pending -> {
                      listener.accept(pending.envelope());
                      if (shard != 0) {
                        drops.follow(chain, pending);
                      }
                    }));
    if (closed) {
      writer.close();
    }
    return writer;
  }

  /** Shows each envelope to the listener before it is sent. */
  public void onSending(Consumer<Envelope> next) {
    listener = next;
  }

  public PublicKey signer() {
    return key.publicKey();
  }

  /** Signs a command that holds keys of other shards, for the caller to send. */
  Envelope sign(int coordinator, Command command, List<Hold> holds, Duration lifetime) {
    ChainClient chain = shards.get(coordinator);
    Command bound =
        chain
            .calls()
            .binder(holds.stream().map(Hold::shard).distinct().map(shards::get).toList())
            .apply(command);
    Envelope envelope = chain.sign(List.of(bound), holds, lifetime, key);
    Limits.check(
        "A command across shards",
        envelope.encode().size(),
        "bytes",
        Limits.CROSSING_BYTES / 2 - Envelope.OVERHEAD);
    listener.accept(envelope);
    return envelope;
  }

  @Override
  public void close() {
    closed = true;
    writers.values().forEach(ChainWriter::close);
    drops.close();
  }
}
