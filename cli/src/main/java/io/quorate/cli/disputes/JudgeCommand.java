package io.quorate.cli.disputes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.Shell;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.OutputFile;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.VerdictFiles;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "judge",
    description = "Run a Judge, or ask one about disputes.",
    subcommands = {
      JudgeServeCommand.class,
      JudgeCommand.Cases.class,
      JudgeCommand.Show.class,
      JudgeCommand.Export.class,
      JudgeCommand.Submit.class,
      JudgeCommand.Suspicions.class
    },
    footer = {"  quorate judge cases", "  quorate judge export 1 verdict.json"})
public final class JudgeCommand extends Group {
  private static final String UNVERIFIED =
      "This is the Judge's word. To check it: quorate judge export ID FILE, then quorate verify"
          + " FILE";

  /** Puts a question to a Judge. */
  abstract static class Question extends Action {
    @Option(
        names = "--judge",
        order = 50,
        paramLabel = "URL",
        description = "The Judge to ask (default: the profile's, or else the local cluster's).")
    @Nullable String judge;

    @Option(
        names = "--profile",
        order = 51,
        paramLabel = "NAME",
        description = "Take the Judge from this profile, not the current one.")
    @Nullable String profile;

    @Option(
        names = "--timeout",
        order = 52,
        paramLabel = "DURATION",
        description = "How long to wait (default: 10s).")
    @Nullable String timeout;

    abstract Exit ask(JudgeClient client, Report report);

    @Override
    protected final Exit run(Report report) {
      try (JudgeClient client =
          new JudgeClient(
              address(),
              timeout(timeout),
              profileIfAny(profile).map(Profile::credentials).orElse(RpcCredentials.NONE),
              environment())) {
        report.json().put("verified", false);
        return ask(client, report);
      } catch (JudgeClient.Refusal e) {
        return report.bad(
            e.status() == 404 ? Exit.USAGE : Exit.REJECTED, String.valueOf(e.getMessage()));
      }
    }

    private NodeAddress address() {
      LocalCluster cluster = cluster();
      return setting(judge, "JUDGE")
          .map(NodeAddress::parse)
          .or(() -> profileIfAny(profile).map(known -> known.safeguards().judge()))
          .or(
              () ->
                  Optional.of(cluster)
                      .filter(LocalCluster::exists)
                      .map(local -> local.judge().address()))
          .orElseThrow(() -> new InputException("No Judge is known. Name one with --judge URL."));
    }

    static Exit show(JsonNode found, Report report) {
      report.line("CASE", Findings.text(found, "id") + " " + Findings.text(found, "status"));
      Findings.show(found, report);
      // The Judge's own fields must not overwrite this one.
      report.json().put("verified", false);
      report.text("NOTE", UNVERIFIED);
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "cases",
      description = "List the Judge's cases, oldest first. With --json they are an array.",
      footer = "  quorate judge cases --json")
  static final class Cases extends Question {
    @Override
    Exit ask(JudgeClient client, Report report) {
      List<JsonNode> cases = client.cases(Map.of());
      for (JsonNode found : cases) {
        report.line(
            "CASE",
            Findings.text(found, "id")
                + " "
                + Findings.text(found, "status")
                + " "
                + Findings.text(found, "kind")
                + " at height "
                + Findings.text(found, "height")
                + " of "
                + Findings.text(found, "chain")
                + ", convicted: "
                + Findings.convicted(found));
      }
      report.line("NOTE", cases.isEmpty() ? "The Judge has no cases." : UNVERIFIED);
      return report.ok(Json.object().arrayNode().addAll(cases));
    }
  }

  @CommandLine.Command(
      name = "show",
      description = "Show a case and its verdict.",
      footer = "  quorate judge show 1")
  static final class Show extends Question {
    @Parameters(paramLabel = "ID", description = "The case's number.")
    String id = "";

    @Override
    Exit ask(JudgeClient client, Report report) {
      return show(client.show(id), report);
    }
  }

  @CommandLine.Command(
      name = "export",
      description = "Save a case's verdict with its evidence, for 'quorate verify'.",
      footer = "  quorate judge export 1 verdict.json")
  static final class Export extends Question {
    @Parameters(index = "0", paramLabel = "ID", description = "The case's number.")
    String id = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "Where to save it.")
    @Nullable Path file;

    @Override
    Exit ask(JudgeClient client, Report report) {
      VerdictFile verdict = client.verdict(client.show(id));
      OutputFile.write(requireNonNull(file), verdict::writeTo);
      report.text("FILE", file);
      report.text("DIGEST", verdict.digest());
      report.text(
          "NOTE", "Check it with: " + Shell.line("quorate", List.of("verify", file.toString())));
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "submit",
      description = "Give a verdict's evidence to a Judge, which reaches its own.",
      footer = "  quorate judge submit verdict.json --judge judge.example.org:26080")
  static final class Submit extends Question {
    @Parameters(paramLabel = "FILE", description = "A verdict file.")
    @Nullable Path file;

    @Override
    Exit ask(JudgeClient client, Report report) {
      return show(client.submit(VerdictFiles.read(requireNonNull(file)).evidence()), report);
    }
  }

  @CommandLine.Command(
      name = "suspicions",
      description =
          "List the nodes that clients say took writes and dropped them. None of that is proved.",
      footer = "  quorate judge suspicions")
  static final class Suspicions extends Question {
    @Override
    Exit ask(JudgeClient client, Report report) {
      List<JsonNode> all = client.suspicions();
      for (JsonNode one : all) {
        report.line(
            "SUSPECT",
            Findings.text(one, "node")
                + " of "
                + Findings.text(one, "chain")
                + ", "
                + Findings.text(one, "reports")
                + " report(s) by "
                + Findings.text(one, "reporter")
                + (one.path("alteredAt").asLong() > 0
                    ? ", altered in block " + one.path("alteredAt").asLong()
                    : ""));
      }
      report.line(
          "NOTE",
          all.isEmpty()
              ? "The Judge has heard of no suspect."
              : "These are their reporters' word. A node signs nothing when it takes a write, so"
                  + " none can be proved.");
      return report.ok(Json.object().arrayNode().addAll(all));
    }
  }
}
