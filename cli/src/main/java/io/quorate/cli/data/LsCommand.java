package io.quorate.cli.data;

import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.ReceiptOption;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.Listing;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.TreeClient;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "ls",
    description =
        "List a key's children in the order of their names, with proof that none is left out.",
    footer = {
      "  quorate ls a",
      "  quorate ls ledger --reverse --limit 20 --values",
      "  quorate ls ledger --from 2026-06 --to 2026-07 --count",
      "  quorate ls -r / --raw"
    })
public final class LsCommand extends ReadAction {
  @Parameters(
      arity = "0..1",
      paramLabel = "KEY",
      description = "A path such as a/b (default: /, the root).")
  String path = "/";

  @Option(
      names = {"-r", "--recursive"},
      order = 1,
      description = "After the children, list all that lies beneath each, with whole paths.")
  boolean recursive;

  @Option(
      names = "--from",
      order = 2,
      paramLabel = "NAME",
      description = "Only the children with this name or a later one.")
  @Nullable String from;

  @Option(
      names = "--to",
      order = 3,
      paramLabel = "NAME",
      description = "Only the children whose names come before this one.")
  @Nullable String to;

  @Option(
      names = "--limit",
      order = 4,
      paramLabel = "N",
      description = "List at most N keys. If fewer come, there are no more.")
  int limit = Listing.NO_LIMIT;

  @Option(names = "--reverse", order = 5, description = "Begin at the last key.")
  boolean reverse;

  @Option(names = "--values", order = 6, description = "Show each key's value too, one key a line.")
  boolean values;

  @Option(names = "--count", order = 7, description = "Only count the keys.")
  boolean count;

  @Mixin ReceiptOption receipt = new ReceiptOption();

  @Override
  protected Exit answer(Report report) {
    if (count && values) {
      throw new InputException("Choose one of --count and --values.");
    }
    receipt.check();
    KeyPath key = KeyPath.parse(path);
    Listing listing =
        Listing.of(key, recursive)
            .between(Optional.ofNullable(from), Optional.ofNullable(to))
            .reversed(reverse)
            .limited(limit)
            .withValues(values);
    try (TreeClient tree = open()) {
      ConsistentCut state = cut(consistency -> tree.beneath(consistency, key), receipt, report);
      boolean exists = count ? count(state, listing, report) : list(state, listing, report);
      receipt.save(
          () -> count ? state.receiptOfCount(listing) : state.receiptOfListing(listing), report);
      report.proof(state);
      return exists
          ? report.ok()
          : report.bad(Exit.ABSENT, Printable.word(key.toString()) + " is proved absent.");
    }
  }

  /** Returns whether the key exists. */
  private static boolean count(ConsistentCut state, Listing listing, Report report) {
    long found = state.count(listing);
    report.number("COUNT", found);
    report.raw(Bytes.utf8(Long.toString(found)));
    return found > 0 || state.exists(listing.key());
  }

  /** Returns whether the key exists. */
  private static boolean list(ConsistentCut state, Listing listing, Report report) {
    if (!state.exists(listing.key())) {
      return false;
    }
    if (listing.values()) {
      List.of("names", "values").forEach(report.json()::putArray);
      state.items(listing).forEach(item -> report.row(listing.nameOf(item.key()), item));
    } else {
      state.keys(listing).map(listing::nameOf).forEach(report.names());
    }
    return true;
  }
}
