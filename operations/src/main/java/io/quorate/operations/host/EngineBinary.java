package io.quorate.operations.host;

import io.quorate.protocol.InputException;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the engine's binary. None is taken from PATH, as releases that must not be mixed print the
 * same version.
 */
public final class EngineBinary {
  public static final String VERSION =
      Pattern.compile("github.com/cometbft/cometbft (\\S+)")
          .matcher(Templates.read("go.mod"))
          .results()
          .findFirst()
          .orElseThrow()
          .group(1);

  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(15);

  private EngineBinary() {}

  /**
   * Returns {@code QUORATE_ENGINE}, or else our own copy: the release archive's, or one that is
   * built the first time.
   */
  static Path find(Variables variables, Consumer<String> progress) {
    Optional<Path> named = variables.path("QUORATE_ENGINE");
    if (named.isPresent()) {
      if (!Files.isRegularFile(named.get()) || !Files.isExecutable(named.get())) {
        throw new InputException(
            "QUORATE_ENGINE names %s, which is not a program. Point it at CometBFT %s, or unset"
                + " it.",
            named.get(), VERSION);
      }
      return named.get().toAbsolutePath();
    }
    Path shipped = Path.of(Jvm.jar()).resolveSibling("cometbft-" + VERSION);
    if (Files.isExecutable(shipped)) {
      return shipped;
    }
    Path folder =
        cache(variables).resolve("quorate").resolve("cometbft-" + VERSION).toAbsolutePath();
    Path binary = folder.resolve("cometbft");
    if (!Files.exists(binary)) {
      Disk.locked(
          folder.resolve("lock"),
          () -> {
            if (!Files.exists(binary)) {
              build(folder, binary, progress);
            }
          });
    }
    return binary;
  }

  /**
   * Returns a command for the engine, without the variables that would overrule its home and
   * config.
   */
  public static ProcessBuilder command(Path binary, List<String> arguments) {
    ProcessBuilder command =
        new ProcessBuilder(
            Stream.concat(Stream.of(binary.toString()), arguments.stream()).toList());
    command
        .environment()
        .keySet()
        .removeIf(name -> name.startsWith("CMT") || name.equals("TMHOME"));
    // The engine ignores its setting temp_dir, and the system's folder may be small, or in memory.
    homeIn(arguments)
        .map(EngineBinary::temporaryFolder)
        .filter(folder -> Files.isDirectory(folder.resolveSibling(".")))
        .ifPresent(
            folder -> {
              try {
                Disk.createFolder(folder);
              } catch (IOException e) {
                throw Disk.failed("write", folder, e);
              }
              command.environment().put("TMPDIR", folder.toString());
            });
    return command;
  }

  /** Returns the folder that the engine's arguments name as its home. */
  public static Optional<Path> homeIn(List<String> arguments) {
    int flag = arguments.indexOf("--home");
    return (flag >= 0
            ? arguments.stream().skip(flag + 1L)
            : arguments.stream()
                .filter(word -> word.startsWith("--home="))
                .map(word -> word.substring("--home=".length())))
        .findFirst()
        .map(folder -> Path.of(folder).toAbsolutePath());
  }

  /** Returns where an engine keeps the chunks of a state sync. */
  public static Path temporaryFolder(Path home) {
    return home.resolve("data/tmp");
  }

  private static Path cache(Variables variables) {
    return variables
        .path("XDG_CACHE_HOME")
        .orElseGet(
            () ->
                variables
                    .userFolder()
                    .resolve(
                        System.getProperty("os.name").startsWith("Mac")
                            ? "Library/Caches"
                            : ".cache"));
  }

  private static void build(Path folder, Path binary, Consumer<String> progress) {
    Path log = folder.resolve("build.log");
    Path drafts = folder.resolve("build");
    Stream.of("go.mod", "go.sum")
        .forEach(name -> Disk.write(folder.resolve(name), Templates.read(name)));
    ProcessBuilder go =
        new ProcessBuilder("go", "install", "-buildvcs=false", "tool")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    go.environment()
        .putAll(Map.of("GOBIN", drafts.toString(), "CGO_ENABLED", "0", "GOWORK", "off"));
    Process process;
    try {
      process = go.start();
    } catch (IOException e) {
      throw new InputException(
          "Go is missing, and Quorate needs it once, to build its engine. Install Go 1.25.7 or"
              + " later (https://go.dev/dl/), or set QUORATE_ENGINE to a CometBFT %s binary.",
          VERSION);
    }
    progress.accept(
        "Building the engine, CometBFT "
            + VERSION
            + ", in "
            + folder
            + ". This happens once, and takes a few minutes.");
    try {
      for (int turn = 1;
          !process.waitFor(PROGRESS_INTERVAL.toSeconds(), TimeUnit.SECONDS);
          turn++) {
        progress.accept("  still building (" + turn * PROGRESS_INTERVAL.toSeconds() + " s)");
      }
      if (process.exitValue() != 0) {
        throw new InputException(
            "The engine did not build. It needs Go 1.25.7 or later, and a network to fetch its"
                + " source. %s ends:%n%s",
            log, Logs.tail(log, 5));
      }
      Files.move(drafts.resolve("cometbft"), binary, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw Disk.failed("install", binary, e);
    } catch (InterruptedException e) {
      process.destroy();
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while building the engine.", e);
    }
  }
}
