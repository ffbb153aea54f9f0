package io.quorate.cli.data;

import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.ReceiptOption;
import io.quorate.cli.common.Report;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.TreeClient;
import java.util.function.Consumer;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "ls",
    description = "List a key's children, with proof that none is left out.",
    footer = {"  quorate ls a", "  quorate ls -r / --raw"})
public final class LsCommand extends ReadAction {
  @Parameters(
      arity = "0..1",
      paramLabel = "KEY",
      description = "A path such as a/b (default: /, the root).")
  String path = "/";

  @Option(
      names = {"-r", "--recursive"},
      order = 1,
      description = "List the whole path of every descendant.")
  boolean recursive;

  @Mixin ReceiptOption receipt = new ReceiptOption();

  @Override
  protected Exit answer(Report report) {
    receipt.check();
    KeyPath key = KeyPath.parse(path);
    try (TreeClient tree = open()) {
      ConsistentCut state = cut(consistency -> tree.beneath(consistency, key), report);
      boolean exists = key.isRoot() || state.entry(key).exists();
      if (exists) {
        Consumer<String> names = report.names();
        state.list(
            key, recursive, child -> names.accept(recursive ? child.toString() : child.name()));
      }
      receipt.save(() -> state.receiptOfListing(key, recursive), report);
      report.proof(state);
      return exists
          ? report.ok()
          : report.bad(Exit.ABSENT, Printable.word(key.toString()) + " is proved absent.");
    }
  }
}
