package io.quorate.cli.common;

import io.quorate.operations.host.Host;
import io.quorate.operations.host.LocalHost;
import io.quorate.protocol.InputException;
import io.quorate.proxy.profile.Variables;
import java.io.IOException;
import java.io.PrintStream;
import java.util.function.BooleanSupplier;

/**
 * All that a command has of the world. A test gives its own, and runs the command without a
 * process.
 *
 * @param interactive whether a person at a terminal can be asked
 */
public record CommandContext(
    Variables variables, PrintStream out, PrintStream err, BooleanSupplier interactive, Host host) {
  /** Returns that of this process. */
  public static CommandContext ofProcess() {
    Variables variables = new Variables(System.getenv());
    return new CommandContext(
        variables,
        System.out,
        System.err,
        CommandContext::readsFromTerminal,
        new LocalHost(variables, System.err::println));
  }

  /** Java's console is missing when only the output is redirected, and on some JDKs never is. */
  private static boolean readsFromTerminal() {
    try {
      return new ProcessBuilder("sh", "-c", "test -t 0")
              .redirectInput(ProcessBuilder.Redirect.INHERIT)
              .start()
              .onExit()
              .join()
              .exitValue()
          == 0;
    } catch (IOException e) {
      throw new InputException(
          "Cannot tell whether anyone is there to ask: %s. To go on unasked, add --yes.",
          e.getMessage());
    }
  }
}
