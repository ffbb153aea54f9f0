package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quorate.cli.admin.AdminsCommand;
import io.quorate.cli.admin.GrantsCommand;
import io.quorate.cli.admin.RightsAction;
import io.quorate.cli.admin.RulesCommand;
import io.quorate.cli.admin.ValidatorsCommand;
import io.quorate.cli.cluster.ClusterCommand;
import io.quorate.cli.cluster.DemoCommand;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.CommandContext;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.StandardOutput;
import io.quorate.cli.data.BulkAction;
import io.quorate.cli.data.DelCommand;
import io.quorate.cli.data.DiffCommand;
import io.quorate.cli.data.GetCommand;
import io.quorate.cli.data.HistoryCommand;
import io.quorate.cli.data.LsCommand;
import io.quorate.cli.data.PutCommand;
import io.quorate.cli.data.ResultCommand;
import io.quorate.cli.data.RunCommand;
import io.quorate.cli.data.TextAction;
import io.quorate.cli.data.TxnCommand;
import io.quorate.cli.data.WatchCommand;
import io.quorate.cli.discovery.DirectoryCommand;
import io.quorate.cli.discovery.FindCommand;
import io.quorate.cli.disputes.JudgeCommand;
import io.quorate.cli.disputes.VerifyCommand;
import io.quorate.cli.functions.FnCommand;
import io.quorate.cli.gateway.ServeCommand;
import io.quorate.cli.jobs.JobCommand;
import io.quorate.cli.load.BenchCommand;
import io.quorate.cli.node.EngineCommand;
import io.quorate.cli.node.GenesisCommand;
import io.quorate.cli.node.NodeCommand;
import io.quorate.cli.node.RecoverCommand;
import io.quorate.cli.profile.KeysCommand;
import io.quorate.cli.profile.ProfilesCommand;
import io.quorate.cli.profile.TrustCommand;
import io.quorate.cli.shards.ShardsCommand;
import io.quorate.cli.status.ChainCommand;
import io.quorate.cli.status.PartitionsCommand;
import io.quorate.cli.status.StatusCommand;
import io.quorate.operations.host.EngineBinary;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Release;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;

/** The entry point of {@code quorate.jar}. */
@CommandLine.Command(
    name = "quorate",
    description =
        "A key tree and compute service whose every answer you can verify. A duration is written"
            + " like 500ms, 10s, 2m, 12h or 14d.",
    versionProvider = Main.Version.class,
    footer = {
      "  quorate demo",
      "  quorate put a/b=10",
      "  quorate run 'factorial(a/b)'",
      "  quorate get --help",
      "",
      "Exit codes: 0 done, 1 rejected by the cluster, 2 wrong usage or input,",
      "3 proved absent, 4 verification failed, 5 unreachable, 6 outcome unknown,",
      "7 begun and not finished."
    })
public final class Main extends Group {
  /** Commands that serve one task, under the heading that the help gives them. */
  record Task(String heading, List<Class<?>> commands) {}

  static final List<Task> TASKS =
      List.of(
          new Task(
              "Everyday work",
              List.of(
                  DemoCommand.class,
                  PutCommand.class,
                  GetCommand.class,
                  LsCommand.class,
                  DelCommand.class,
                  TxnCommand.class,
                  RunCommand.class,
                  HistoryCommand.class,
                  DiffCommand.class,
                  WatchCommand.class,
                  BulkAction.In.class,
                  BulkAction.Out.class)),
          new Task(
              "Programs and their proofs",
              List.of(FnCommand.class, JobCommand.class, VerifyCommand.class, ResultCommand.class)),
          new Task(
              "Keys, rights and trust",
              List.of(
                  KeysCommand.class,
                  RightsAction.Grant.class,
                  RightsAction.Revoke.class,
                  GrantsCommand.class,
                  TrustCommand.class,
                  ProfilesCommand.class)),
          new Task(
              "Running nodes",
              List.of(
                  ClusterCommand.class,
                  StatusCommand.class,
                  ServeCommand.class,
                  GenesisCommand.class,
                  NodeCommand.class,
                  EngineCommand.class,
                  ValidatorsCommand.class,
                  AdminsCommand.class,
                  RulesCommand.class)),
          new Task("Disputes", List.of(JudgeCommand.class, RecoverCommand.class)),
          new Task(
              "Growing larger",
              List.of(
                  ShardsCommand.class,
                  DirectoryCommand.class,
                  FindCommand.class,
                  PartitionsCommand.class,
                  BenchCommand.class)),
          new Task(
              "Other commands",
              List.of(
                  ChainCommand.class,
                  TextAction.Tx.class,
                  TextAction.TxVerify.class,
                  CompletionCommand.class)));

  private static final List<Class<?>> COMMANDS =
      TASKS.stream().flatMap(task -> task.commands().stream()).toList();

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  public boolean version;

  public static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "Quorate "
            + Release.THIS.name()
            + ", for CometBFT "
            + EngineBinary.VERSION
            + ", with rules up to "
            + Release.THIS.newestRules()
      };
    }
  }

  public static void main(String[] arguments) {
    StandardOutput.install();
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    System.exit(StandardOutput.finish(run(List.of(arguments), CommandContext.ofProcess())));
  }

  /** Runs one command, and returns its exit code. */
  public static int run(List<String> given, CommandContext context) {
    // Java has put U+FFFD in place of bytes that the locale cannot decode, and the original is
    // lost.
    if (given.stream().anyMatch(argument -> argument.contains("\uFFFD"))) {
      context
          .err()
          .println(
              "BAD : An argument has bytes that are not text in this locale. Use a UTF-8 locale"
                  + " (LC_ALL=C.UTF-8), or give a value with --file.");
      return Exit.USAGE.code;
    }
    // Options may come before the command's name. Only that command is set up, to start sooner.
    List<String> arguments = new ArrayList<>(given);
    for (int i = 0; i < arguments.size(); i++) {
      boolean isValue =
          i > 0
              && arguments
                  .get(i - 1)
                  .matches(
                      "--(node|profile|key|timeout|max-age|height|fuel|judge|verdict|witness|receipt|request-id|shard|dispatch|lend|code|call|out|deadline|wait)");
      if (!isValue && !arguments.get(i).startsWith("-")) {
        arguments.add(0, arguments.remove(i));
        break;
      }
    }
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(command -> !arguments.isEmpty() && nameOf(command).equals(arguments.get(0)))
            .toList();
    return commandLine(named.isEmpty() ? COMMANDS : named, context)
        .execute(arguments.toArray(String[]::new));
  }

  /** Returns the parser of every command. */
  public static CommandLine commandLine() {
    return commandLine(COMMANDS, CommandContext.ofProcess());
  }

  private static CommandLine commandLine(List<Class<?>> commands, CommandContext context) {
    CommandLine root = new CommandLine(new Main());
    for (Class<?> command : commands) {
      CommandLine line = new CommandLine(command);
      root.addSubcommand(
          command == EngineCommand.class
              ? line.setStopAtPositional(true).setUnmatchedOptionsArePositionalParams(true)
              : line);
    }
    root.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING, help -> "");
    root.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, Main::listByTask);
    return root.registerConverter(Long.class, Main::wholeNumber)
        .registerConverter(long.class, Main::wholeNumber)
        .setExpandAtFiles(false)
        .setPosixClusteredShortOptionsAllowed(false)
        .setOut(new PrintWriter(context.out(), true, UTF_8))
        .setErr(new PrintWriter(context.err(), true, UTF_8))
        .setExecutionStrategy(parsed -> execute(parsed, context))
        .setParameterExceptionHandler(
            (problem, arguments) -> {
              String message = UsageErrors.describe(problem);
              if (List.of(arguments).contains("--json")) {
                return new Report(Report.Form.JSON, context).bad(Exit.USAGE, message).code;
              }
              PrintWriter err = problem.getCommandLine().getErr();
              err.println("BAD : " + message);
              if (problem instanceof CommandLine.UnmatchedArgumentException unmatched
                  && unmatched.isUnknownOption()) {
                unmatched.printSuggestions(err);
              }
              err.println(
                  "See '"
                      + problem.getCommandLine().getCommandSpec().qualifiedName()
                      + " --help'.");
              return Exit.USAGE.code;
            });
  }

  /**
   * An option before a subcommand would be dropped in silence, and 'node --dir X reset' would erase
   * another node.
   */
  private static int execute(CommandLine.ParseResult parsed, CommandContext context) {
    for (CommandLine.ParseResult outer = parsed;
        outer.hasSubcommand();
        outer = outer.subcommand()) {
      if (!outer.matchedOptions().isEmpty() && !outer.isUsageHelpRequested()) {
        throw new CommandLine.ParameterException(
            outer.subcommand().commandSpec().commandLine(),
            "Put "
                + outer.matchedOptions().get(0).longestName()
                + " after '"
                + outer.subcommand().commandSpec().name()
                + "'.");
      }
    }
    for (CommandLine line : parsed.asCommandLineList()) {
      if (line.getCommand() instanceof Action action) {
        action.attach(context);
      }
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  private static String listByTask(CommandLine.Help help) {
    StringBuilder list = new StringBuilder();
    for (Task task : TASKS) {
      Map<String, CommandLine.Help> commands = new LinkedHashMap<>();
      task.commands().stream()
          .map(Main::nameOf)
          .filter(help.subcommands()::containsKey)
          .forEach(name -> commands.put(name, help.subcommands().get(name)));
      list.append(help.createHeading("%n%s:%n", task.heading())).append(help.commandList(commands));
    }
    return list.toString();
  }

  private static long wholeNumber(String typed) {
    try {
      return Long.parseLong(typed);
    } catch (NumberFormatException e) {
      throw new CommandLine.TypeConversionException(
          Printable.brief(typed)
              + " is not a whole number. Write it in digits alone, such as 1000000.");
    }
  }

  static String nameOf(Class<?> command) {
    return requireNonNull(command.getAnnotation(CommandLine.Command.class)).name();
  }
}
