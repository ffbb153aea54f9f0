package io.quorate.cli.discovery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.Durations;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.NodeAction;
import io.quorate.cli.common.Report;
import io.quorate.discovery.AgentSettings;
import io.quorate.discovery.AggregatorServer;
import io.quorate.discovery.Providers;
import io.quorate.discovery.Topology;
import io.quorate.operations.node.AggregatorHome;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.SigningKey;
import io.quorate.proxy.discovery.NodeAttribute;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "directory",
    description =
        "Run a server of the node directory, called an aggregator, or say what a node publishes"
            + " there.",
    subcommands = {
      DirectoryCommand.Init.class,
      DirectoryCommand.Serve.class,
      DirectoryCommand.Join.class,
      DirectoryCommand.Publish.class,
      DirectoryCommand.Withdraw.class
    },
    footer = {
      "  quorate directory init acme directory.acme.example:26070",
      "  quorate directory serve",
      "  quorate directory publish region eu-west"
    })
public final class DirectoryCommand extends Group {
  abstract static class OfAggregator extends Action {
    @Option(
        names = "--dir",
        order = 1,
        paramLabel = "DIR",
        description = "The aggregator's folder (default: directory, under QUORATE_HOME).")
    @Nullable Path folder;

    AggregatorHome aggregator() {
      return new AggregatorHome(
          folder != null ? folder : home().folder().resolve(AggregatorHome.NAME));
    }
  }

  @CommandLine.Command(
      name = "init",
      description =
          "Make an aggregator's key, and a network file with its group alone. Add nodes and"
              + " neighbours to that file.",
      footer = "  quorate directory init acme directory.acme.example:26070")
  static final class Init extends OfAggregator {
    @Parameters(
        index = "0",
        paramLabel = "GROUP",
        description = "The group's name, which no other in the directory may have.")
    String group = "";

    @Parameters(
        index = "1",
        paramLabel = "ADDR",
        description = "Where the others reach this aggregator.")
    String address = "";

    @Override
    protected Exit run(Report report) {
      if (Files.exists(aggregator().network())) {
        throw new InputException(
            "%s is there already. Edit it, or choose another --dir.", aggregator().network());
      }
      aggregator().write(group, NodeAddress.parse(address), List.of());
      report.text("KEY", aggregator().key().publicKey());
      report.text("FILE", aggregator().network());
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "serve",
      description =
          "Run an aggregator until it is stopped. It follows changes of its network file.",
      footer = "  quorate directory serve --listen 0.0.0.0:26070")
  static final class Serve extends OfAggregator {
    @Option(
        names = "--listen",
        order = 2,
        paramLabel = "HOST:PORT",
        description = "Where to listen (default: its own address in the network file).")
    @Nullable String listen;

    @Option(
        names = "--ca",
        order = 3,
        paramLabel = "FILE",
        description = "Over https, believe only these authorities (PEM).")
    @Nullable Path ca;

    @Override
    protected Exit run(Report report) {
      logWithTime();
      if (!Files.exists(aggregator().network())) {
        throw new InputException(
            "There is no %s. Make one with 'quorate directory init'.", aggregator().network());
      }
      SigningKey key = aggregator().key();
      NodeAddress own =
          Topology.read(aggregator().network())
              .peer(key.publicKey())
              .orElseThrow(
                  () ->
                      new InputException(
                          "No group in %s lists this aggregator, whose key is %s.",
                          aggregator().network(), key.publicKey()))
              .address();
      if (listen == null && own.toString().contains("/")) {
        throw new InputException(
            "Others reach it at %s, through a reverse proxy. Say with --listen where that finds"
                + " it.",
            own);
      }
      NodeAddress address = NodeAddress.listening(requireNonNullElse(listen, own.toString()));
      AggregatorServer server =
          new AggregatorServer(
              aggregator().network(),
              key,
              ca == null ? RpcCredentials.NONE : RpcCredentials.NONE.withCa(ca),
              address.host(),
              address.port());

      LoggerFactory.getLogger(DirectoryCommand.class)
          .info("The aggregator listens on {}:{}.", address.host(), address.port());
      return serveUntilStopped(server::close);
    }
  }

  /** Changes the settings of a node's agent, which a running node follows within seconds. */
  abstract static class OfAgent extends NodeAction {

    abstract AgentSettings change(Optional<AgentSettings> before);

    @Override
    protected final Exit run(Report report) {
      NodeHome node = node();
      var unused = node.settings();
      Disk.locked(
          node.agentFile().resolveSibling(".lock"),
          () -> change(node.agent()).write(node.agentFile()));
      report.text("KEY", node.validatorKey().publicKey());
      ArrayNode targets = report.json().putArray("aggregators");
      node.agent()
          .orElseThrow()
          .aggregators()
          .forEach(
              address -> {
                targets.add(address.toString());
                report.line("AGGREGATOR", address);
              });
      ArrayNode names = report.json().putArray("records");
      for (AgentSettings.Own own : node.agent().orElseThrow().records()) {
        names.add(own.attribute().name());
        report.line(
            "RECORD",
            own.attribute().name()
                + (own.file() == null
                    ? " " + Printable.of(own.attribute().value())
                    : " from " + own.file()));
      }
      return report.ok();
    }

    static AgentSettings joined(Optional<AgentSettings> settings) {
      return settings.orElseThrow(
          () ->
              new InputException(
                  "This node publishes nothing yet. Run 'quorate directory join' first."));
    }
  }

  @CommandLine.Command(
      name = "join",
      description =
          "Have a node publish its records to its group's aggregators. Their network file must list"
              + " the KEY that this prints.",
      footer =
          "  quorate directory join directory.acme.example:26070 --endpoint"
              + " https://node.acme.example")
  static final class Join extends OfAgent {
    @Parameters(arity = "1..*", paramLabel = "ADDR", description = "Every aggregator of the group.")
    List<String> aggregators = new ArrayList<>();

    @Option(
        names = "--endpoint",
        order = 2,
        paramLabel = "ADDR",
        description =
            "Where clients reach the node's RPC (default: as before, or on loopback if the"
                + " aggregators are).")
    @Nullable String endpoint;

    @Option(
        names = "--valid",
        order = 3,
        paramLabel = "DURATION",
        description = "How long its records outlast it (default: 15s).")
    @Nullable String valid;

    @Override
    AgentSettings change(Optional<AgentSettings> before) {
      if (endpoint == null
          && before.isEmpty()
          && !NodeAddress.parse(aggregators).stream().allMatch(NodeAddress::isLoopback)) {
        throw new InputException("Say with --endpoint where other machines reach this node's RPC.");
      }
      progress(
          "The aggregators' network file must list KEY among its group's nodes."
              + before.map(AgentSettings::aggregators).orElse(List.of()).stream()
                  .filter(old -> !NodeAddress.parse(aggregators).contains(old))
                  .map(old -> " The node publishes to " + old + " no more.")
                  .collect(joining()));
      return new AgentSettings(
          NodeAddress.parse(aggregators),
          endpoint != null
              ? NodeAddress.parse(endpoint)
              : before.map(AgentSettings::endpoint).orElseGet(node()::rpc),
          valid != null
              ? Durations.parse(valid)
              : before.map(AgentSettings::valid).orElse(AgentSettings.USUAL_VALIDITY),
          before.map(AgentSettings::records).orElse(List.of()));
    }
  }

  @CommandLine.Command(
      name = "publish",
      description = "Add a record of your own to a node's, or replace it.",
      footer = {
        "  quorate directory publish region eu-west --keyword europe",
        "  quorate directory publish price --file price.txt --refresh 60s"
      })
  static final class Publish extends OfAgent {
    @Parameters(index = "0", paramLabel = "NAME", description = "What searches will call it.")
    String name = "";

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "VALUE",
        description = "Text or a number.")
    @Nullable String value;

    @Option(
        names = "--keyword",
        order = 2,
        split = ",",
        paramLabel = "WORD",
        description = "Also let searches find it by this word.")
    List<String> keywords = new ArrayList<>();

    @Option(
        names = "--file",
        order = 3,
        paramLabel = "FILE",
        description =
            "Take the value from this file. While that cannot be read, the record is gone.")
    @Nullable Path file;

    @Option(
        names = "--refresh",
        order = 4,
        paramLabel = "DURATION",
        description = "How often to read the file (default: 10s).")
    @Nullable String refresh;

    @Override
    AgentSettings change(Optional<AgentSettings> before) {
      if ((value == null) == (file == null) || (file == null && refresh != null)) {
        throw new InputException(
            "Give NAME VALUE as two words, or else NAME with --file and perhaps --refresh.");
      }
      return joined(before)
          .with(
              name,
              file == null
                  ? new AgentSettings.Own(
                      new NodeAttribute(name, requireNonNull(value), keywords, 0), null)
                  : new AgentSettings.Own(
                      new NodeAttribute(
                          name,
                          Providers.read(file),
                          keywords,
                          Math.max(
                              1, Durations.parse(requireNonNullElse(refresh, "10s")).toSeconds())),
                      file.toAbsolutePath()));
    }
  }

  @CommandLine.Command(
      name = "withdraw",
      description = "Take a record of your own back.",
      footer = "  quorate directory withdraw region")
  static final class Withdraw extends OfAgent {
    @Parameters(paramLabel = "NAME", description = "The record.")
    String name = "";

    @Override
    AgentSettings change(Optional<AgentSettings> before) {
      AgentSettings after = joined(before).with(name, null);
      if (after.equals(joined(before))) {
        throw new InputException(
            "This node has no record of yours named %s.", Printable.brief(name));
      }
      return after;
    }
  }
}
