package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.cli.Main;
import io.quorate.cli.common.CommandContext;
import io.quorate.operations.host.Host;
import io.quorate.proxy.profile.Variables;
import io.quorate.simulation.runtime.SimulatedProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Runs a command of the command line without a process of its own. */
final class InProcess {
  /**
   * The log goes to standard error, so every command that is running on the real engine gets a copy
   * of that.
   */
  private static final Set<OutputStream> LISTENERS = ConcurrentHashMap.newKeySet();

  static {
    if (Testbed.WORLD.isEmpty()) {
      PrintStream own = System.err;
      System.setErr(
          new PrintStream(
              new ByteArrayOutputStream() {
                @Override
                public synchronized void flush() throws IOException {
                  for (OutputStream listener : LISTENERS.isEmpty() ? Set.of(own) : LISTENERS) {
                    writeTo(listener);
                  }
                  reset();
                }
              },
              true,
              UTF_8));
    }
  }

  private InProcess() {}

  static Output run(List<String> arguments, Map<String, String> variables) {
    return run(arguments, variables, process -> {});
  }

  /** Also shows a simulated command's process to the caller, before it begins. */
  static Output run(
      List<String> arguments, Map<String, String> variables, Consumer<SimulatedProcess> prepare) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    PrintStream progress = new PrintStream(err, true, UTF_8);
    Optional<SimulatedProcess> process =
        Testbed.WORLD.map(
            world -> world.process("user", "quorate " + arguments.get(0), err::writeBytes));
    // The first wait makes it the running process, whose log this is.
    process.ifPresent(simulated -> simulated.sleep(Duration.ZERO));
    process.ifPresent(prepare);
    Host host =
        process
            .map(simulated -> Testbed.WORLD.orElseThrow().host(simulated, progress::println))
            .orElse(Testbed.HOST);
    LISTENERS.add(err);
    try {
      int exit =
          Main.run(
              arguments,
              new CommandContext(
                  new Variables(variables),
                  new PrintStream(out, true, UTF_8),
                  progress,
                  () -> false,
                  host));
      return new Output(
          "quorate " + String.join(" ", arguments), exit, out.toString(UTF_8), err.toString(UTF_8));
    } finally {
      LISTENERS.remove(err);
      process.ifPresent(SimulatedProcess::kill);
    }
  }
}
