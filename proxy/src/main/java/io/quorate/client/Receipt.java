package io.quorate.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.EvidenceFile;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.receipt.VerifiedReceipt;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.files.OutputFile;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.VerdictFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * A proof of one answer that can be checked offline, with {@link #verify} or {@code quorate
 * verify}.
 */
public final class Receipt {
  private final JsonNode json;

  private Receipt(JsonNode json) {
    this.json = json;
  }

  /**
   * Takes a receipt's JSON, as {@link #toString} gives it. Nothing in it is to be believed before
   * {@link #verify}.
   */
  public static Receipt parse(String json) {
    return new Receipt(verifying(() -> EvidenceFile.json(json.getBytes(UTF_8))));
  }

  /** Reads a receipt. Nothing in it is to be believed before {@link #verify}. */
  public static Receipt read(Path file) {
    return new Receipt(verifying(() -> JsonFile.readEvidence(file, "receipt")));
  }

  /** Writes it as one JSON file. */
  public void save(Path file) {
    OutputFile.write(file, json);
  }

  /**
   * Checks it against a chain's genesis file, and returns in words what it proves.
   *
   * @throws VerificationFailedException if it does not prove what it states
   */
  public List<String> verify(Path genesis) {
    return verify(genesis, List.of());
  }

  /**
   * As {@link #verify(Path)}, but also checks these verdict files, and refuses a receipt from a
   * height that one of them proves false.
   */
  public List<String> verify(Path genesis, List<Path> verdicts) {
    return verifying(
        () ->
            VerifiedReceipt.check(
                    json,
                    chainId -> {
                      Trust trust = GenesisFile.trust(genesis, chainId);
                      return new Receipts.Anchor(
                          trust, true, VerdictFiles.firstFalseHeader(verdicts, trust));
                    })
                .proved());
  }

  private static <T> T verifying(Supplier<T> check) {
    try {
      return check.get();
    } catch (VerificationException e) {
      throw new VerificationFailedException(e.rule(), String.valueOf(e.getMessage()));
    }
  }

  /** Returns the JSON, whose fields docs/formats.md describes. */
  @Override
  public String toString() {
    return json.toString();
  }
}
