package io.quorate.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.proxy.Receipts;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Json;
import java.nio.file.Files;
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
      Path folder = requireNonNullElse(file.toAbsolutePath().getParent(), file);
      if (Files.isDirectory(file) || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
        throw new InputException(
            "Cannot write the receipt %s: it must be a file in a folder that you can write to.",
            file);
      }
      if (file.toFile().length() > 0 && !isReceipt(file)) {
        throw new InputException(
            "%s is there already, and is not a receipt. Choose another name for the receipt.",
            file);
      }
    }
  }

  void save(Supplier<JsonNode> receipt, Report report) {
    if (file != null) {
      Disk.write(file, receipt.get());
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
