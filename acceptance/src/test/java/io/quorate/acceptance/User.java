package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Someone with a QUORATE_HOME of their own, who runs commands. Homes stay under target, with their
 * logs.
 */
final class User {
  static final Path CHECKOUT = Path.of(System.getProperty("quorate.checkout")).normalize();

  static final Duration PATIENCE = Duration.ofMinutes(2);

  /** The first command that needs the engine builds it. */
  private static final Duration LONGEST_COMMAND = Duration.ofMinutes(15);

  /**
   * These start other processes from the jar, or open a store. All other commands run in the
   * story's own JVM, which is far quicker.
   */
  private static final Set<String> LAUNCHED =
      Set.of("cluster", "demo", "node", "engine", "genesis", "recover", "bench", "directory");

  final Home home;
  final Map<String, String> variables = new HashMap<>();

  User(String name) {
    home =
        new Home(
            CHECKOUT
                .resolve("acceptance/target/homes")
                .resolve((Testbed.WORLD.isPresent() ? "simulated-" : "") + name));
    Disk.delete(home.folder());
    Disk.write(home.folder().resolve("made-by"), name);
    variables.put("QUORATE_HOME", home.folder().toString());
    if (!Boolean.getBoolean(
        "quorate.long")) { // A story's servers end before the optimising compiler would pay for
      // itself.
      variables.put("QUORATE_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
      if (Testbed.WORLD.isEmpty()) {
        variables.put("QUORATE_ENGINE", QuietEngine.SCRIPT.toString());
        variables.put(
            "PATH", CHECKOUT.resolve("acceptance/src/test/bin") + ":" + System.getenv("PATH"));
      }
    }
  }

  static org.awaitility.core.ConditionFactory patiently() {
    var real = await().atMost(PATIENCE).pollInSameThread().pollDelay(Duration.ZERO);
    return Testbed.WORLD.isEmpty()
        ? real
        : real.pollInterval(Duration.ofMillis(1))
            .conditionEvaluationListener(condition -> Testbed.sleep(Duration.ofMillis(250)));
  }

  Output run(Object... arguments) {
    List<String> words = Stream.of(arguments).map(Object::toString).toList();
    return Testbed.WORLD.isEmpty() && LAUNCHED.contains(words.get(0))
        ? finish(
            Stream.concat(Stream.of(CHECKOUT.resolve("quorate").toString()), words.stream())
                .toList())
        : InProcess.run(words, variables);
  }

  Output shell(String script) {
    return finish(List.of("bash", "-c", script));
  }

  /** Starts a command that the caller must end. */
  Process spawn(String command, Path log) throws IOException {
    return builder(List.of("bash", "-c", "exec " + command))
        .redirectErrorStream(true)
        .redirectOutput(log.toFile())
        .start();
  }

  Path file(String name) {
    return home.folder().resolve(name);
  }

  ChainClient chain(ClientSettings settings) {
    return new ChainClient(home.profile(home.currentProfile()), settings);
  }

  Output finish(List<String> command) {
    try {
      Path out = Files.createTempFile(home.folder(), "out", ".txt");
      Path err = Files.createTempFile(home.folder(), "err", ".txt");
      Process process =
          builder(command).redirectOutput(out.toFile()).redirectError(err.toFile()).start();
      try {
        process.getOutputStream().close();
        assertThat(process.waitFor(LONGEST_COMMAND.toSeconds(), TimeUnit.SECONDS))
            .as("%s ended", command)
            .isTrue();
        return new Output(
            String.join(" ", command),
            process.exitValue(),
            Files.readString(out),
            Files.readString(err));
      } finally {
        process.destroyForcibly();
        Files.delete(out);
        Files.delete(err);
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private ProcessBuilder builder(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(CHECKOUT.toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.startsWith("QUORATE_") && !name.equals("QUORATE_ENGINE"));
    builder.environment().putAll(variables);
    return builder;
  }
}
