package io.quorate.cli.common;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.files.OutputFile;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that saves a command's proof. */
public final class ReceiptOption {
  @Option(
      names = "--receipt",
      order = 30,
      paramLabel = "FILE",
      description = "Also save a receipt, which 'quorate verify' checks offline.")
  public @Nullable Path file;

  /** Fails now if the file could not be written later. */
  public void check() {
    if (file != null) {
      OutputFile.check(file);
      if (file.toFile().length() > 0 && !isReceipt(file)) {
        throw new InputException(
            "%s is there already, and is not a receipt. Choose another name for the receipt.",
            file);
      }
    }
  }

  /** Returns a choice of state that the receipt can prove, if one is asked for. */
  public ReadConsistency provable(ReadConsistency consistency) {
    return file == null ? consistency : consistency.forReceipt();
  }

  public void save(Supplier<JsonNode> receipt, Report report) {
    if (file != null) {
      OutputFile.write(file, receipt.get());
      report.text("RECEIPT", file);
    }
  }

  private static boolean isReceipt(Path file) {
    try {
      return JsonFile.read(file, "receipt", 2 * Limits.REPLY_BYTES, Receipts.FORM::isOf);
    } catch (InputException other) {
      return false;
    }
  }
}
