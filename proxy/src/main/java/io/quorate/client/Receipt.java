package io.quorate.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.receipt.ReceiptWords;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.files.OutputFile;
import io.quorate.proxy.profile.GenesisFile;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * A proof of one answer that can be checked offline, with {@link #verify} or {@code quorate
 * verify}.
 */
public final class Receipt {
  private final JsonNode json;

  Receipt(JsonNode json) {
    this.json = json;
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
    return verifying(
        () ->
            ReceiptWords.proved(
                Receipts.verify(
                    Json.parse(toString().getBytes(UTF_8)),
                    chainId ->
                        new Receipts.Anchor(
                            GenesisFile.trust(genesis, chainId), true, Long.MAX_VALUE))));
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
