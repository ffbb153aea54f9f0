package io.quorate.cli;

import io.quorate.protocol.Printable;
import io.quorate.protocol.state.KeyPath;
import io.quorate.proxy.shards.Cut;
import io.quorate.proxy.shards.Tree;
import java.util.function.Consumer;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "ls",
    description = "List a key's children, with proof that none is left out.",
    footer = {"  quorate ls a", "  quorate ls -r / --raw"})
final class Ls extends ReadAction {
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
  Exit answer(Report report) {
    receipt.check();
    KeyPath key = KeyPath.parse(path);
    try (Tree tree = open()) {
      Cut snapshot = cut(when -> tree.beneath(when, key), report);
      boolean exists = key.isRoot() || snapshot.entry(key).exists();
      if (exists) {
        Consumer<String> names = report.names();
        snapshot.list(
            key, recursive, child -> names.accept(recursive ? child.toString() : child.name()));
      }
      receipt.save(() -> snapshot.receiptOfListing(key, recursive), report);
      report.proof(snapshot);
      return exists
          ? report.ok()
          : report.bad(Exit.ABSENT, Printable.word(key.toString()) + " is proved absent.");
    }
  }
}
