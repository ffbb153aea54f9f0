package io.quorate.cli.load;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Threads;
import io.quorate.proxy.Writer;
import io.quorate.proxy.Written;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes requests for random keys beneath a prefix. */
public record Works(KeyPath prefix, int keys, int valueSize) {
  /** What is asked of the cluster. */
  public enum Kind {
    WRITE,
    SIGNED,
    TEXT,
    READ;

    public static Kind parse(String name) {
      return Stream.of(values())
          .filter(kind -> kind.name().equalsIgnoreCase(name))
          .findAny()
          .orElseThrow(
              () ->
                  new InputException(
                      "The work is write, signed, text or read, not %s.", Printable.brief(name)));
    }
  }

  public void fill(Proxy proxy, SigningKey key) {
    try (Writer writer = proxy.writer(key)) {
      Queue<CompletableFuture<Written>> open = new ArrayDeque<>();
      for (int i = 0; i < keys || !open.isEmpty(); i++) {
        if (i < keys) {
          open.add(writer.submit(put(key(i))));
        }
        while (!open.isEmpty() && (i >= keys || open.element().isDone())) {
          Threads.await(open.remove()).orThrow();
        }
      }
    }
  }

  public Work open(Kind kind, Proxy proxy, Supplier<SigningKey> signer) {
    return switch (kind) {
      case READ -> () -> proxy.get(anyKey()).thenApply(value -> false);
      case WRITE -> packed(proxy.writer(signer.get()));
      case SIGNED -> signed(proxy, signer.get());
      case TEXT -> text(proxy);
    };
  }

  private Work packed(Writer writer) {
    return new Work() {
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

  private Work signed(Proxy proxy, SigningKey key) {
    // This finds out whether the key may write, and how much fuel a write needs.
    long fuel;
    try (Writer writer = proxy.writer(key)) {
      fuel = writer.write(put(key(keys - 1))).orThrow().command().fuel();
    }
    return new Singles(
        proxy, true, () -> proxy.sign(List.of(put(anyKey()).withFuel(fuel)), key).encode());
  }

  private Work text(Proxy proxy) {
    if (!proxy.read().chain().getOpen()) {
      throw new InputException("Only an open chain takes plain text. Use --work signed.");
    }
    if (!prefix.word().equals(prefix.toString())) {
      throw new InputException(
          "For plain text, make the prefix of ASCII letters, digits and _./- alone.");
    }
    // The engine drops bytes that it has seen before.
    return new Singles(
        proxy,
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
