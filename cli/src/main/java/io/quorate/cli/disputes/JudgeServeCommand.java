package io.quorate.cli.disputes;

import static java.util.stream.Collectors.toSet;

import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.judge.JudgeServer;
import io.quorate.judge.JudgeSettings;
import io.quorate.protocol.PublicKey;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "serve",
    description = "Run a Judge until it is stopped. The local cluster starts its own.",
    footer = {
      "  quorate judge serve --genesis genesis.json",
      "  quorate judge serve --genesis genesis.json --listen 0.0.0.0:26080 \\",
      "      --observer 9f3c... --webhook https://alerts.example.org/quorate"
    })
final class JudgeServeCommand extends Action {
  @Option(
      names = "--genesis",
      order = 1,
      required = true,
      paramLabel = "FILE",
      description = "Hear disputes of this chain. Repeat it for several, and for each shard.")
  List<Path> genesisFiles = new ArrayList<>();

  @Option(
      names = "--dir",
      order = 2,
      paramLabel = "DIR",
      description = "Where the Judge keeps its cases (default: judge, under QUORATE_HOME).")
  @Nullable Path folder;

  @Option(
      names = "--listen",
      order = 3,
      paramLabel = "HOST:PORT",
      description = "Where to listen (default: 127.0.0.1:26080).")
  String listen = "127.0.0.1:26080";

  @Option(
      names = "--observer",
      order = 4,
      split = ",",
      paramLabel = "PUBKEY",
      description =
          "Also take claims and alarms from this observer. 'quorate node init' prints its key.")
  List<String> observers = new ArrayList<>();

  @Option(
      names = "--webhook",
      order = 5,
      paramLabel = "URL",
      description = "Post each case that opens, changes or closes here.")
  @Nullable String webhook;

  @Override
  protected Exit run(Report report) {
    logWithTime();
    NodeAddress address = NodeAddress.listening(listen);
    var settings =
        new JudgeSettings(
            folder != null ? folder : home().folder().resolve("judge"),
            address.host(),
            address.port(),
            genesisFiles,
            observers.stream().map(String::strip).map(PublicKey::parse).collect(toSet()),
            webhook == null ? null : NodeAddress.parse(webhook));
    JudgeServer server = new JudgeServer(settings);

    LoggerFactory.getLogger(JudgeServeCommand.class)
        .info("The Judge listens on {}, with its docket in {}.", listen, settings.folder());
    return serveUntilStopped(server::close);
  }
}
