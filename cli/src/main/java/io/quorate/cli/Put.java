package io.quorate.cli;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.files.Disk;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "put",
    description = {
      "Store a value, or the result of a call, and verify the write.",
      "KEY=TEXT runs TEXT if it is a call. KEY VALUE and --file never interpret the value."
    },
    customSynopsis = "quorate put [OPTIONS] KEY=TEXT | KEY VALUE | KEY --file FILE",
    footer = {
      "  quorate put a/b=10",
      "  quorate put 'a/e=sum(a/b,\"5\")'",
      "  quorate put notes/today 'sum(of all fears)'",
      "  quorate put logo --file logo.png"
    })
final class Put extends WriteAction {
  @Parameters(index = "0", paramLabel = "KEY[=TEXT]", description = "A path such as a/b.")
  String target = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "VALUE",
      description = "The value. Put -- before the key if the value begins with a dash.")
  @Nullable String value;

  @Option(
      names = "--file",
      order = 1,
      paramLabel = "FILE",
      description = "Take the value from a file, byte for byte. /dev/stdin works too.")
  @Nullable Path file;

  @Override
  Statement statement() {
    if (file != null && value != null) {
      throw new InputException("Give a value or --file, not both.");
    }
    if (value != null && target.contains("=")) {
      progress(
          "The key is "
              + Printable.brief(target)
              + ", with its '='. If you meant KEY=TEXT, put it all in one pair of quotes.");
    }
    Bytes literal =
        file != null
            ? Bytes.of(Disk.read(file, Limits.VALUE_BYTES))
            : value != null ? Bytes.utf8(value) : null;
    return literal == null
        ? Language.assignment(target)
        : new Statement.Put(KeyPath.parse(target), new Expression.Literal(literal));
  }

  @Override
  Optional<String> show(Statement statement, Bytes yielded, Report report) {
    if (file == null) {
      report.value("INFO", statement.shown(yielded));
    } else {
      report.number("BYTES", statement.shown(yielded).size());
    }
    return Optional.empty();
  }
}
