package io.quorate.cli.data;

import io.quorate.cli.common.ProgressBar;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.StatementAction;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TypedText;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeDeletion;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "del",
    description = {
      "Delete a key's value, and verify the write.",
      "INFO is the number of values deleted. If there were none, the exit code is 3.",
      "A subtree that is too large for one transaction is deleted in several, which is not atomic."
    },
    footer = {"  quorate del a/b", "  quorate del -r a"})
public final class DelCommand extends StatementAction {
  @Parameters(paramLabel = "KEY", description = "A path such as a/b.")
  String path = "";

  @Option(
      names = {"-r", "--recursive"},
      order = 1,
      description = "Also delete everything beneath the key.")
  boolean recursive;

  @Option(
      names = "--force",
      order = 2,
      description = "Allow -r on /, which deletes the whole tree.")
  boolean force;

  /** How many values went before the last transaction. */
  private long earlier;

  @Override
  protected ProvedWrite write(TreeClient tree, Command command) {
    try (ProgressBar bar = new ProgressBar(context().err())) {
      TreeDeletion.Done done = new TreeDeletion(tree.writer(), bar).run(command);
      earlier = done.earlier();
      return done.last();
    }
  }

  @Override
  protected Statement statement() {
    Statement delete = new Statement.Delete(KeyPath.parse(path), recursive);
    if (!force) {
      TypedText.refuseWholeTree(delete, "--force");
    }
    return delete;
  }

  @Override
  protected Optional<String> show(Statement statement, Bytes yielded, Report report) {
    long deleted = earlier + Long.parseLong(yielded.text());
    report.value("INFO", Bytes.utf8(Long.toString(deleted)));
    if (earlier > 0) {
      report.json().put("atomic", false);
      report.text(
          "NOTE",
          "It took several transactions, and was not atomic. The ID and any receipt are of the"
              + " last, which left nothing there.");
    }
    return deleted == 0
        ? Optional.of(
            "Nothing was deleted: "
                + Printable.word(path)
                + (recursive
                    ? " is proved absent."
                    : " is proved to have no value. If it has keys beneath it, add -r."))
        : Optional.empty();
  }
}
