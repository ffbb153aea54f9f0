package io.quorate.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.shard.Shard;
import io.quorate.proxy.Document;
import io.quorate.proxy.ReceiptWords;
import io.quorate.proxy.Receipts;
import io.quorate.proxy.files.GenesisFile;
import io.quorate.proxy.files.Home;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.files.Profile;
import io.quorate.proxy.shards.Members;
import io.quorate.proxy.verdict.Verdict;
import io.quorate.proxy.verdict.VerdictFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "verify",
    description = {
      "Check a receipt or a verdict offline. No node and no Judge is asked or trusted.",
      "The exit code is 0 if the file says what its evidence proves, and 4 if not."
    },
    footer = {
      "  quorate verify receipt.json",
      "  quorate verify receipt.json --file contract.pdf",
      "  quorate verify verdict.json --genesis genesis.json"
    })
final class Verify extends Action {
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
  Exit run(Report report) {
    JsonNode given =
        Json.read(requireNonNull(file), "file", Limits.VERDICT_BYTES, Receipts::within);
    if (Receipts.FORM.isOf(given)) {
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
          Printable.of(document.toString())
              + " is the document that "
              + Printable.of(
                  read.keyIn(proved)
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
    List<Profile> known = profilesFor(chainId);
    Trust trust = known.get(0).trust();
    long held =
        ClientAction.setting(verdict, "VERDICT")
            .map(Path::of)
            .filter(
                path ->
                    Shard.numberOf(chainId) == 0
                        || Set.of(0, Shard.numberOf(chainId))
                            .contains(Shard.numberOf(VerdictFile.read(path).chainId())))
            .map(path -> ClientAction.firstFalseHeader(path, trust))
            .orElse(Long.MAX_VALUE);
    return new Receipts.Anchor(
        trust,
        known.stream()
            .mapToLong(one -> one.safeguards().firstFalseHeader())
            .reduce(held, Math::min));
  }

  private void checkVerdict(VerdictFile stated, Report report) {
    Verdict checked = stated.verify(profilesFor(stated.chainId()).get(0).trust());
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

  /** Returns one or more, the one to trust first. */
  private List<Profile> profilesFor(String chainId) {
    if (genesis != null) {
      return List.of(Profile.fresh(List.of(), null, GenesisFile.trust(genesis, chainId)));
    }
    Home home = Home.fromEnvironment();
    Function<String, Profile> read =
        name -> {
          Path own = home.existingProfile(name);
          return new Members(own)
              .files().stream()
                  .map(Profile::read)
                  .filter(shard -> shard.trust().chainId().equals(chainId))
                  .findAny()
                  .orElseGet(() -> Profile.read(own));
        };
    List<Profile> found =
        ClientAction.setting(profile, "PROFILE")
            .map(read)
            .map(List::of)
            .orElseGet(
                () ->
                    home.profileNames().stream()
                        .map(read)
                        .filter(known -> known.trust().chainId().equals(chainId))
                        .sorted(Comparator.comparingLong(known -> known.trust().firstHeight()))
                        .toList());
    if (found.isEmpty()) {
      throw new InputException(
          "None of your profiles trusts the chain %s. Give its genesis file, from a source of your"
              + " own, with --genesis.",
          Printable.brief(chainId));
    }
    return found;
  }
}
