package io.quorate.cli.load;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ProvedWrite;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes requests for random keys beneath a prefix. */
public record Workloads(KeyPath prefix, int keys, int valueSize) {
  /** What is asked of the cluster. */
  public enum Kind {
    WRITE,
    SIGNED,
    TEXT,
    READ;

    static Kind parse(String name) {
      return Stream.of(values())
          .filter(kind -> kind.name().equalsIgnoreCase(name))
          .findAny()
          .orElseThrow(
              () ->
                  new InputException(
                      "The work is write, signed, text or read, not %s.", Printable.brief(name)));
    }
  }

  public void fill(ChainClient chain, MessageSigner key) {
    try (ChainWriter writer = chain.writer(key)) {
      Queue<CompletableFuture<ProvedWrite>> open = new ArrayDeque<>();
      for (int i = 0; i < keys || !open.isEmpty(); i++) {
        if (i < keys) {
          open.add(writer.submit(put(key(i))));
        }
        while (!open.isEmpty() && (i >= keys || open.element().isDone())) {
          Environment.SYSTEM.scheduler().join(open.remove()).orThrow();
        }
      }
    }
  }

  public Workload open(Kind kind, ChainClient chain, Supplier<MessageSigner> signer) {
    return switch (kind) {
      case READ -> () -> chain.get(anyKey()).thenApply(value -> false);
      case WRITE -> packed(chain.writer(signer.get()));
      case SIGNED -> signed(chain, signer.get());
      case TEXT -> text(chain);
    };
  }

  private Workload packed(ChainWriter writer) {
    return new Workload() {
      @Override
      public CompletableFuture<Boolean> begin() {
        return writer
            .submit(put(anyKey()))
            .thenApply(written -> written.orThrow().id().index() == 0);
      }

      @Override
      public void close() {
        writer.close();
      }
    };
  }

  private Workload signed(ChainClient chain, MessageSigner key) {
    // This finds out whether the key may write, and how much fuel a write needs.
    long fuel;
    try (ChainWriter writer = chain.writer(key)) {
      fuel = writer.write(put(key(keys - 1))).orThrow().command().fuel();
    }
    return new SingleTransactions(
        chain, true, () -> chain.sign(List.of(put(anyKey()).withFuel(fuel)), key).encode());
  }

  private Workload text(ChainClient chain) {
    if (!chain.read().chain().getOpen()) {
      throw new InputException("Only an open chain takes plain text. Use --work signed.");
    }
    if (!prefix.word().equals(prefix.toString())) {
      throw new InputException(
          "For plain text, make the prefix of ASCII letters, digits and _./- alone.");
    }
    // The engine drops bytes that it has seen before.
    return new SingleTransactions(
        chain,
        true,
        () ->
            Bytes.utf8(anyKey() + "=")
                .append(letters(valueSize))
                .append(Bytes.utf8("###"))
                .append(letters(12)));
  }

  private Command put(KeyPath key) {
    return Command.of(new Statement.Put(key, new Expression.Literal(letters(valueSize))));
  }

  private KeyPath anyKey() {
    return key(ThreadLocalRandom.current().nextInt(keys));
  }

  private KeyPath key(int number) {
    return KeyPath.parse((prefix.isRoot() ? "" : prefix) + "/" + number);
  }

  public static Bytes letters(int count) {
    byte[] letters = new byte[count];
    ThreadLocalRandom.current().nextBytes(letters);
    for (int i = 0; i < count; i++) {
      letters[i] = (byte) ('a' + (letters[i] & 15));
    }
    return Bytes.of(letters);
  }
}
