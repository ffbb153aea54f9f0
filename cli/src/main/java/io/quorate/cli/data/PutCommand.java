package io.quorate.cli.data;

import io.quorate.cli.common.CallOptions;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.StatementAction;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Guard;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TypedText;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Document;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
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
      "  quorate put logo --file logo.png",
      "  quorate put lock me --if-absent",
      "  quorate put deals/7 --file contract.pdf --digest --receipt deal.json"
    })
public final class PutCommand extends StatementAction {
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

  @Option(
      names = "--digest",
      order = 2,
      description = "Store only the file's SHA-256 and size. It may then have any length.")
  boolean digest;

  @Option(
      names = "--if-absent",
      order = 3,
      description = "Write only if the key has no value. Otherwise the exit code is 1.")
  boolean ifAbsent;

  @Option(
      names = "--if-value",
      order = 4,
      paramLabel = "VALUE",
      description = "Write only if the key has exactly this value.")
  @Nullable String ifValue;

  @Mixin CallOptions calls = new CallOptions();

  @Override
  protected Command command() {
    if (ifAbsent && ifValue != null) {
      throw new InputException("Choose one of --if-absent and --if-value.");
    }
    Statement.Put put = statement();
    List<Guard> guards =
        ifAbsent
            ? List.of(new Guard(put.key(), Guard.Test.ABSENT, Bytes.EMPTY))
            : ifValue != null
                ? List.of(new Guard(put.key(), Guard.Test.EQUALS, Bytes.utf8(ifValue)))
                : List.of();
    return calls.applyTo(new Command(guards, List.of(put), List.of(), Command.AUTOMATIC));
  }

  @Override
  protected Statement.Put statement() {
    if (digest && file == null) {
      throw new InputException("--digest needs --file.");
    }
    if (file != null && value != null) {
      throw new InputException("Give a value or --file, not both.");
    }
    if (value != null && target.contains("=")) {
      progress(
          "The key is "
              + Printable.brief(target)
              + ", with its '='. If you meant KEY=TEXT, delete this key with 'quorate del', and"
              + " write it all again in one pair of quotes.");
    }
    if (file != null && !digest && file.toFile().length() > Limits.VALUE_BYTES) {
      throw new InputException(
          "%s has more than %,d bytes, which is the limit. With --digest, only its hash is stored.",
          file, Limits.VALUE_BYTES);
    }
    Bytes literal =
        file != null
            ? (digest ? Document.read(file).value() : Bytes.of(Disk.read(file, Limits.VALUE_BYTES)))
            : value != null ? Bytes.utf8(value) : null;
    return literal == null
        ? TypedText.assignment(target)
        : new Statement.Put(KeyPath.parse(target), new Expression.Literal(literal));
  }

  @Override
  protected Optional<String> show(Statement statement, Bytes yielded, Report report) {
    if (file == null || digest) {
      report.value("INFO", statement.shown(yielded));
    } else {
      report.number("BYTES", statement.shown(yielded).size());
    }
    return Optional.empty();
  }
}
