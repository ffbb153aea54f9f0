package io.quorate.cli.disputes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.evidence.receipt.ReceiptWords;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.files.Document;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.ShardProfiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "verify",
    description = {
      "Check a receipt or a verdict. No node is asked. Unless --genesis is given, the profile's"
          + " Judge is asked for verdicts against a receipt.",
      "The exit code is 0 if the file says what its evidence proves, and 4 if not."
    },
    footer = {
      "  quorate verify receipt.json",
      "  quorate verify receipt.json --file contract.pdf",
      "  quorate verify verdict.json --genesis genesis.json"
    })
public final class VerifyCommand extends Action {
  @Parameters(paramLabel = "FILE", description = "What --receipt or 'quorate judge export' wrote.")
  public @Nullable Path file;

  @Option(
      names = "--genesis",
      order = 1,
      paramLabel = "FILE",
      description = "Trust this genesis, not a profile.")
  public @Nullable Path genesis;

  @Option(
      names = "--profile",
      order = 2,
      paramLabel = "NAME",
      description =
          "Trust this profile (default: the one of yours that trusts the file's chain from the"
              + " lowest height).")
  public @Nullable String profile;

  @Option(
      names = "--file",
      order = 3,
      paramLabel = "FILE",
      description = "Also check that the receipt is of this document.")
  public @Nullable Path document;

  @Option(
      names = "--verdict",
      order = 4,
      paramLabel = "FILE",
      description = "Refuse a receipt from the height that this verdict proves false.")
  public @Nullable String verdict;

  private final Set<String> asked = new HashSet<>();

  @Override
  public Exit run(Report report) {
    JsonNode given = JsonFile.readEvidence(requireNonNull(file), "file");
    if (Receipts.isIn(given)) {
      checkReceipt(given, report);
    } else if (!given.path("format").asText().equals("quorate-verdict")) {
      throw new InputException("%s is neither a receipt nor a verdict.", file);
    } else if (document != null || verdict != null) {
      throw new InputException("%s is a verdict. --file and --verdict are for a receipt.", file);
    } else {
      checkVerdict(VerdictFile.parse(given), report);
    }
    report.json().put("verified", true);
    return report.ok();
  }

  private void checkReceipt(JsonNode given, Report report) {
    Map<String, Receipts.Anchor> anchors = new HashMap<>();
    ObjectNode proved =
        Receipts.verify(given, chain -> anchors.computeIfAbsent(chain, this::anchor));
    List<String> words = new ArrayList<>(ReceiptWords.proved(proved));
    if (document != null) {
      Document read = Document.read(document);
      words.add(
          Printable.quoted(Bytes.utf8(document.toString()))
              + " is the document that "
              + Printable.quoted(
                  read.keyIn(proved)
                      .map(Bytes::utf8)
                      .orElseThrow(
                          () ->
                              new VerificationException(
                                  Rule.FOLLOWS_FROM_EVIDENCE,
                                  "The receipt is sound, but it is not of %s: it shows no key left"
                                      + " holding %s.",
                                  document,
                                  read.value())))
              + " stands for.");
    }
    report.json().setAll(proved);
    say("PROVED", words, report);
    if (!Receipts.FORM.isOf(given)) {
      report.text(
          "NOTE",
          "This is a gateway's answer with a receipt inside. Only what is PROVED here is proved.");
    }
    say(
        "ASSUMED",
        ReceiptWords.assumed(
            proved,
            anchors.values().stream()
                .anyMatch(anchor -> anchor.firstFalseHeader() != Long.MAX_VALUE)),
        report);
  }

  /** A verdict on another shard of the same tree says nothing of this one. */
  private Receipts.Anchor anchor(String chainId) {
    Trust trust = trustFor(chainId);
    long held =
        ClientAction.setting(verdict, "VERDICT")
            .map(Path::of)
            .filter(
                path ->
                    Shard.numberOf(chainId) == 0
                        || Set.of(0, Shard.numberOf(chainId))
                            .contains(
                                Shard.numberOf(
                                    VerdictFile.parse(JsonFile.readEvidence(path, "verdict"))
                                        .chainId())))
            .map(path -> ClientAction.firstFalseHeader(path, trust))
            .orElse(Long.MAX_VALUE);
    return new Receipts.Anchor(
        trust,
        genesis != null || trust.firstHeight() == 1,
        profilesOf(chainId).stream().mapToLong(this::firstFalseHeader).reduce(held, Math::min));
  }

  /** A verdict that any of the user's profiles holds counts, whichever root is trusted. */
  private long firstFalseHeader(Path profileFile) {
    Profile known = Profile.read(profileFile);
    if (genesis != null
        || known.safeguards().judge() == null
        || !asked.add(known.safeguards().judge() + " " + known.trust().chainId())) {
      return known.safeguards().firstFalseHeader();
    }
    return ChainClient.firstFalseHeader(profileFile, known);
  }

  private void checkVerdict(VerdictFile stated, Report report) {
    Verdict checked = stated.verify(trustFor(stated.chainId()));
    if (genesis != null) {
      checked.checkNames(GenesisFile.roster(genesis));
    }
    Findings.show(checked.summary(), report);
    checked.convicted().stream()
        .map(key -> checked.nameOf(key) + " " + key)
        .sorted()
        .forEach(line -> report.line("SIGNER", line));
    report.text("DIGEST", stated.digest());
  }

  private static void say(String label, List<String> sentences, Report report) {
    sentences.forEach(report.json().putArray(label.toLowerCase(Locale.ROOT))::add);
    sentences.forEach(sentence -> report.line(label, sentence));
  }

  private Trust trustFor(String chainId) {
    if (genesis != null) {
      return GenesisFile.trust(genesis, chainId);
    }
    return ClientAction.setting(profile, "PROFILE")
        .map(name -> fileOf(name, chainId))
        .or(() -> profilesOf(chainId).stream().findFirst())
        .map(found -> Profile.read(found).trust())
        .orElseThrow(
            () ->
                new InputException(
                    "None of your profiles trusts the chain %s. Give its genesis file, from a"
                        + " source of your own, with --genesis.",
                    Printable.brief(chainId)));
  }

  /**
   * Returns the files of the profiles of a chain, beginning with the one that reaches back
   * furthest.
   */
  private List<Path> profilesOf(String chainId) {
    try {
      return Home.fromEnvironment().profileNames().stream()
          .map(name -> fileOf(name, chainId))
          .filter(found -> Profile.read(found).trust().chainId().equals(chainId))
          .sorted(Comparator.comparingLong(found -> Profile.read(found).trust().firstHeight()))
          .toList();
    } catch (InputException e) {
      // An outsider's check needs no home, and a named profile no other.
      if (genesis == null && profile == null) {
        throw e;
      }
      progress("The verdicts in your profiles are left aside. " + e.getMessage());
      return List.of();
    }
  }

  private static Path fileOf(String name, String chainId) {
    Path own = Home.fromEnvironment().existingProfile(name);
    return new ShardProfiles(own)
        .files().stream()
            .filter(shard -> Profile.read(shard).trust().chainId().equals(chainId))
            .findAny()
            .orElse(own);
  }
}
