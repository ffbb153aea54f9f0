package io.quorate.cli;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Printable;
import io.quorate.protocol.state.KeyPath;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "get",
    description = "Read a value with its proof. If it is proved absent, the exit code is 3.",
    footer = {
      "  quorate get a/b",
      "  quorate get a/b --height 2",
      "  quorate get logo --raw > logo.png"
    })
final class Get extends ReadAction {
  @Parameters(paramLabel = "KEY", description = "A path such as a/b.")
  String path = "";

  @Override
  Exit answer(Report report) {
    KeyPath key = KeyPath.parse(path);
    try (Proxy proxy = connect()) {
      Snapshot snapshot = snapshot(proxy, report);
      Optional<Bytes> value = snapshot.get(key);
      value.ifPresent(found -> report.value("RESULT", found));
      boolean directory = value.isEmpty() && snapshot.entry(key).exists();
      report.proof(snapshot.header());
      return value.isPresent()
          ? report.ok()
          : report.bad(
              Exit.ABSENT,
              Printable.of(key.toString())
                  + (directory
                      ? " is proved to have no value. It has keys beneath it, which 'quorate ls'"
                          + " lists."
                      : " is proved absent."));
    }
  }
}
