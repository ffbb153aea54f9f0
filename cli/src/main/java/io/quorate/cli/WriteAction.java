package io.quorate.cli;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Writer;
import io.quorate.proxy.Written;
import io.quorate.proxy.files.Home;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that signs and sends one statement. */
abstract class WriteAction extends ValueAction {
  @Option(
      names = "--key",
      order = 20,
      paramLabel = "NAME",
      description = "Sign with this key (default: the profile's, or your only one).")
  @Nullable String key;

  @Option(
      names = "--fuel",
      order = 21,
      paramLabel = "N",
      description = "The most work that the command may do (default: as much as it needs).")
  @Nullable Long fuel;

  abstract Statement statement();

  /** Reports what an applied statement yielded, or returns why there is nothing to report. */
  abstract Optional<String> show(Statement statement, Bytes yielded, Report report);

  @Override
  Exit answer(Report report) {
    Statement statement = statement();
    Command command = command(statement);
    try (Proxy proxy = connect();
        Writer writer = proxy.writer(signingKey(proxy))) {
      Written written = located(writer.write(command), report);
      Optional<String> absent = show(statement, written.outcome().value(), report);
      report.proof(written.provedBy());
      return absent.map(reason -> report.bad(Exit.ABSENT, reason)).orElseGet(report::ok);
    }
  }

  Command command(Statement statement) {
    if (fuel != null && fuel == Command.AUTOMATIC) {
      throw new InputException("A command's fuel must be at least %,d.", Limits.LEAST_FUEL);
    }
    return Command.of(statement).withFuel(fuel == null ? Command.AUTOMATIC : fuel);
  }

  /** Reports where a command ran, and throws if it failed there. */
  static Written located(Written written, Report report) {
    report.number("HEIGHT", written.height());
    report.text("ID", written.id());
    if (written.outcome().failure() != null) {
      report.proof(written.provedBy());
    }
    return written.orThrow();
  }

  SigningKey signingKey(Proxy proxy) {
    Optional<String> named =
        setting(key, "KEY").or(() -> Optional.ofNullable(proxy.light().profile().key()));
    if (named.isPresent()) {
      return home.key(named.get());
    }
    List<String> names = home.keyNames();
    if (names.isEmpty()) {
      progress("Making a signing key, '" + Home.DEFAULT + "', in " + home.folder() + ".");
    } else if (names.size() > 1 && !names.contains(Home.DEFAULT)) {
      throw new InputException(
          "You have several keys (%s). Choose one with --key NAME.", String.join(", ", names));
    }
    return home.ensureKey(names.size() == 1 ? names.get(0) : Home.DEFAULT);
  }
}
