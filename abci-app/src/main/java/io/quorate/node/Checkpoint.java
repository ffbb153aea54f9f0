package io.quorate.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.store.Store;
import io.quorate.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A copy of a node's data as a crash would leave it, made of hard links. A running node makes one
 * when a file asks for it, so only who may write its folder can ask.
 *
 * @param store our store, which lies beside the engine's
 */
public record Checkpoint(Path store) {
  /**
   * In this order, the engine's state is never two blocks behind its blocks. The signer's state and
   * the consensus log stay out.
   */
  private static final List<String> ENGINE_STORES =
      List.of("blockstore.db", "state.db", "evidence.db");

  private static final int TRIES = 50;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Lends a checkpoint of a node, running or not, as a folder with the layout of its data. */
  public void lend(Consumer<Path> borrower) {
    Disk.locked(
        file("checkpoint.lock"),
        () -> {
          try {
            clear();
            openUnlessInUse()
                .ifPresentOrElse(
                    stopped -> {
                      try (stopped) {
                        make(stopped);
                      }
                    },
                    this::ask);
            borrower.accept(file("checkpoint"));
          } finally {
            clear();
          }
        });
  }

  /** Answers a request, if there is one. */
  void serve(Store open, Consumer<Runnable> whileStill) {
    if (Files.exists(file("checkpoint.request"))) {
      try {
        whileStill.accept(() -> make(open));
      } catch (InputException | StoreException e) {
        Disk.write(file("checkpoint.failed"), String.valueOf(e.getMessage()));
      } finally {
        Disk.delete(file("checkpoint.request"));
      }
    }
  }

  /** Deletes what a borrower that was killed has left. Its hard links would outlast pruning. */
  void clearIfAbandoned() {
    if (Files.exists(file("checkpoint"))) {
      Disk.unlessLocked(file("checkpoint.lock"), this::clear);
    }
  }

  private Optional<Store> openUnlessInUse() {
    try {
      return Optional.of(Store.open(store));
    } catch (InputException inUse) {
      return Optional.empty();
    }
  }

  private void ask() {
    Disk.write(file("checkpoint.request"), "");
    if (!Environment.SYSTEM
        .deadline(PATIENCE)
        .await(() -> !Files.exists(file("checkpoint.request")))) {
      throw new UnreachableException(
          "A process has the store in " + store + " open, and does not answer.");
    }
    if (Files.exists(file("checkpoint.failed"))) {
      throw new StoreException(new String(Disk.read(file("checkpoint.failed"), 100_000), UTF_8));
    }
  }

  private void make(Store open) {
    Path copy = file("checkpoint");
    try {
      Disk.delete(copy);
      open.checkpoint(Files.createDirectories(copy).resolve(store.getFileName()));
      for (String name : ENGINE_STORES) {
        for (int tries = 1;
            Files.exists(file(name)) && !copyLevelDb(file(name), copy.resolve(name));
            tries++) {
          if (tries == TRIES) {
            throw new IOException("the engine keeps rearranging " + name + ". Try again");
          }
        }
      }
    } catch (IOException e) {
      throw Disk.failed("write", copy, e);
    }
  }

  /**
   * Tables never change, and the manifest grows whenever the set of files does. Returns false if
   * that happened meanwhile.
   */
  private static boolean copyLevelDb(Path from, Path to) throws IOException {
    Disk.delete(to);
    Files.createDirectories(to);
    try {
      String current = Files.readString(from.resolve("CURRENT"));
      String manifest = current.strip();
      long size = Files.size(from.resolve(manifest));
      for (String name : Disk.names(from, "")) {
        if (name.endsWith(".ldb")) {
          Files.createLink(to.resolve(name), from.resolve(name));
        } else if (name.endsWith(".log") || name.equals(manifest) || name.equals("CURRENT")) {
          Files.copy(from.resolve(name), to.resolve(name));
        }
      }
      return size == Files.size(from.resolve(manifest))
          && current.equals(Files.readString(from.resolve("CURRENT")));
    } catch (NoSuchFileException compactedMeanwhile) {
      return false;
    }
  }

  private void clear() {
    Stream.of("checkpoint.request", "checkpoint.failed", "checkpoint")
        .map(this::file)
        .forEach(Disk::delete);
  }

  private Path file(String name) {
    return store.resolveSibling(name);
  }
}
