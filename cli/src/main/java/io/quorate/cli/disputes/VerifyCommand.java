package io.quorate.cli.disputes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.receipt.VerifiedReceipt;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.operations.profile.HeldTrust;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.proxy.files.Document;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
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
          "Trust this profile (default: the one of yours that trusts the file's chain from the"
              + " lowest height).")
  @Nullable String profile;

  @Option(
      names = "--file",
      order = 3,
      paramLabel = "FILE",
      description = "Also check that the receipt is of this document.")
  @Nullable Path document;

  @Option(
      names = "--verdict",
      order = 4,
      paramLabel = "FILE",
      description = "Refuse a receipt from the height that this verdict proves false.")
  @Nullable String verdict;

  @Override
  protected Exit run(Report report) {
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
    Optional.ofNullable(genesis)
        .map(GenesisFile::fingerprint)
        .ifPresent(trusted -> report.text("FINGERPRINT", trusted));
    report.json().put("verified", true);
    return report.ok();
  }

  private void checkReceipt(JsonNode given, Report report) {
    VerifiedReceipt receipt = VerifiedReceipt.check(given, trust()::anchor);
    List<String> words = new ArrayList<>(receipt.proved());
    if (document != null) {
      Document read = Document.read(document);
      words.add(
          Printable.quoted(Bytes.utf8(document.toString()))
              + " is the document that "
              + Printable.quoted(
                  receipt
                      .keyHolding(read::isIn)
                      .map(key -> Bytes.utf8(key.toString()))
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
    report.json().setAll(receipt.statement());
    say("PROVED", words, report);
    if (!Receipts.FORM.isOf(given)) {
      report.text(
          "NOTE",
          "This is a gateway's answer with a receipt inside. Only what is PROVED here is proved.");
    }
    say("ASSUMED", receipt.assumed(), report);
  }

  private void checkVerdict(VerdictFile stated, Report report) {
    Verdict checked = trust().verify(stated);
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

  private HeldTrust trust() {
    return new HeldTrust(
        this::home,
        genesis,
        setting(profile, "PROFILE"),
        setting(verdict, "VERDICT").map(Path::of).stream().toList(),
        host());
  }
}
