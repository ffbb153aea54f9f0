package io.quorate.cli;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A command that only holds others. Given alone, it shows its help. */
@CommandLine.Command(footerHeading = "%nExamples:%n", synopsisSubcommandLabel = "COMMAND")
abstract class Group implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec spec;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Override
  public Integer call() {
    requireNonNull(spec).commandLine().usage(System.err);
    return Exit.USAGE.code;
  }
}
