package io.quorate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.proxy.Receipts;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.files.OutputFile;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that saves a command's proof. */
final class ReceiptOption {
  @Option(
      names = "--receipt",
      order = 30,
      paramLabel = "FILE",
      description = "Also save a receipt, which 'quorate verify' checks offline.")
  @Nullable Path file;

  /** Fails now if the file could not be written later. */
  void check() {
    if (file != null) {
      OutputFile.check(file);
      if (file.toFile().length() > 0 && !isReceipt(file)) {
        throw new InputException(
            "%s is there already, and is not a receipt. Choose another name for the receipt.",
            file);
      }
    }
  }

  void save(Supplier<JsonNode> receipt, Report report) {
    if (file != null) {
      OutputFile.write(file, receipt.get());
      report.text("RECEIPT", file);
    }
  }

  private static boolean isReceipt(Path file) {
    try {
      return Json.read(file, "receipt", 2 * Limits.REPLY_BYTES, Receipts.FORM::isOf);
    } catch (InputException other) {
      return false;
    }
  }
}
