package io.quorate.cli.node;

import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.operations.host.EngineBinary;
import io.quorate.operations.node.EngineLaunch;
import io.quorate.operations.node.NodeHome;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "engine",
    description = "Run Quorate's own copy of CometBFT, building it first if need be.",
    footer = {"  quorate engine node --home ~/.quorate/node", "  quorate engine --path"})
public final class EngineCommand extends Action {
  @Option(names = "--path", order = 1, description = "Print where the binary is.")
  boolean path;

  @Parameters(paramLabel = "ARGS", description = "The engine's own arguments.")
  List<String> arguments = new ArrayList<>();

  @Override
  protected Exit run(Report report) {
    Path binary = host().engine();
    if (path) {
      context().out().println(binary);
      return Exit.DONE;
    }
    ProcessBuilder command =
        EngineBinary.homeIn(arguments)
            .map(NodeHome::new)
            .filter(
                node ->
                    node.exists()
                        && !Collections.disjoint(arguments, List.of("node", "start", "run")))
            .map(node -> new EngineLaunch(node, host()).command(arguments))
            .orElseGet(() -> EngineBinary.command(binary, arguments));
    try {
      Process engine = command.inheritIO().start();
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    engine.destroy();
                    engine.onExit().join();
                  }));
      return engine.onExit().join().exitValue() == 0 ? Exit.DONE : Exit.REJECTED;
    } catch (IOException e) {
      throw Disk.failed("run", binary, e);
    }
  }
}
