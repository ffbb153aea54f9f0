package io.quorate.cli;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.files.GenesisFile;
import io.quorate.proxy.files.Home;
import io.quorate.proxy.files.Profile;
import io.quorate.proxy.verdict.Verdict;
import io.quorate.proxy.verdict.VerdictFile;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "verify",
    description = {
      "Check a verdict offline, by running its block again. Neither the Judge nor any node is asked"
          + " or trusted.",
      "The exit code is 0 if the verdict follows from its evidence, and 4 if not."
    },
    footer = {
      "  quorate verify verdict.json",
      "  quorate verify verdict.json --genesis genesis.json"
    })
final class Verify extends Action {
  @Parameters(paramLabel = "FILE", description = "What 'quorate judge export' wrote.")
  @Nullable Path file;

  @Option(
      names = "--genesis",
      order = 1,
      paramLabel = "FILE",
      description = "Trust this genesis, not a profile.")
  @Nullable Path genesis;

  @Option(
      names = "--profile",
      order = 2,
      paramLabel = "NAME",
      description =
          "Trust this profile (default: the one of yours that trusts the verdict's chain from the"
              + " lowest height).")
  @Nullable String profile;

  @Override
  Exit run(Report report) {
    VerdictFile stated = VerdictFile.read(requireNonNull(file));
    Verdict verdict = stated.verify(trustFor(stated.chainId()));
    if (genesis != null) {
      verdict.checkNames(GenesisFile.roster(genesis));
    }
    Findings.show(verdict.summary(), report);
    verdict.convicted().stream()
        .map(key -> verdict.nameOf(key) + " " + key)
        .sorted()
        .forEach(line -> report.line("SIGNER", line));
    report.text("DIGEST", stated.digest());
    report.json().put("verified", true);
    return report.ok();
  }

  private Trust trustFor(String chainId) {
    if (genesis != null) {
      return GenesisFile.trust(genesis);
    }
    Home home = Home.fromEnvironment();
    Function<String, Trust> trust = name -> Profile.read(home.existingProfile(name)).trust();
    return ClientAction.setting(profile, "PROFILE")
        .map(trust)
        .or(
            () ->
                home.profileNames().stream()
                    .map(trust)
                    .filter(known -> known.chainId().equals(chainId))
                    .min(Comparator.comparingLong(Trust::firstHeight)))
        .orElseThrow(
            () ->
                new InputException(
                    "None of your profiles trusts the chain %s. Give its genesis file, from a"
                        + " source of your own, with --genesis.",
                    Printable.brief(chainId)));
  }
}
