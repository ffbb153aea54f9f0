package io.quorate.cli.common;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A command that only holds others. Given alone, it shows its help. */
@CommandLine.Command(footerHeading = "%nExamples:%n", synopsisSubcommandLabel = "COMMAND")
public abstract class Group implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec spec;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Override
  public Integer call() {
    CommandLine line = requireNonNull(spec).commandLine();
    line.usage(line.getErr());
    return Exit.USAGE.code;
  }
}
