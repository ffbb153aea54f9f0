package io.quorate.cli.profile;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.Report;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.OutputFile;
import io.quorate.proxy.profile.PemKey;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "keys",
    description = "Make, list, import and export the keys that sign your writes.",
    subcommands = {
      KeysCommand.New.class,
      KeysCommand.Show.class,
      KeysCommand.In.class,
      KeysCommand.Out.class
    },
    footer = {"  quorate keys new alice", "  quorate keys list"})
public final class KeysCommand extends Group {
  abstract static class KeyAction extends Action {

    @Option(names = "--raw", order = 91, description = "Print only the public key.")
    boolean raw;

    @Override
    protected Report.Form form() {
      return raw && !json ? Report.Form.RAW : super.form();
    }

    Exit show(List<String> names, Report report) {
      ArrayNode keys = report.json().putArray("keys");
      for (String name : names) {
        PublicKey key = home().key(name).publicKey();
        keys.addObject().put("name", name).put("publicKey", key.toString());
        report.line("KEY", name + " " + key);
        report.raw(Bytes.utf8(key + "\n"));
      }
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "new",
      description = "Make a key, and print its public half, which an admin needs for a grant.",
      footer = "  quorate keys new alice")
  static final class New extends KeyAction {
    @Parameters(paramLabel = "NAME", description = "What --key will call it.")
    String name = "";

    @Override
    protected Exit run(Report report) {
      if (home().keyNames().contains(name)) {
        throw new InputException(
            "There is a key '%s' already. 'quorate keys list %s' shows it.", name, name);
      }
      home().ensureKey(name, environment());
      return show(List.of(name), report);
    }
  }

  @CommandLine.Command(
      name = "list",
      aliases = "ls",
      description = "Print the public half of one key, or of all.",
      footer = {"  quorate keys list", "  quorate keys list alice --raw"})
  static final class Show extends KeyAction {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "Only this key.")
    @Nullable String name;

    @Override
    protected Exit run(Report report) {
      return show(name == null ? home().keyNames() : List.of(name), report);
    }
  }

  @CommandLine.Command(
      name = "import",
      description = "Take an Ed25519 private key from a PKCS #8 PEM file, as OpenSSL writes it.",
      footer = {
        "  openssl genpkey -algorithm ed25519 -out alice.pem",
        "  quorate keys import alice alice.pem"
      })
  static final class In extends KeyAction {
    @Parameters(index = "0", paramLabel = "NAME", description = "What --key will call it.")
    String name = "";

    @Parameters(
        index = "1",
        paramLabel = "FILE",
        description = "The PEM file, which must not be encrypted.")
    @Nullable Path file;

    @Override
    protected Exit run(Report report) {
      SigningKey key = PemKey.read(requireNonNull(file));
      if (!home().ensureKey(name, () -> key).publicKey().equals(key.publicKey())) {
        throw new InputException(
            "There is another key '%s' already, and it is left as it is. Choose another name.",
            name);
      }
      return show(List.of(name), report);
    }
  }

  @CommandLine.Command(
      name = "export",
      description =
          "Save a private key as a PKCS #8 PEM file, which only you can read. It is not encrypted.",
      footer = "  quorate keys export alice alice.pem")
  static final class Out extends KeyAction {
    @Parameters(index = "0", paramLabel = "NAME", description = "The key.")
    String name = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "A file that is not there yet.")
    @Nullable Path file;

    @Override
    protected Exit run(Report report) {
      Path target = requireNonNull(file);
      String pem = PemKey.write(home().key(name));
      if (Files.exists(target, LinkOption.NOFOLLOW_LINKS) || target.toString().equals("-")) {
        throw new InputException(
            "%s is there already, or is not a file. A key is only ever written to a new file, so"
                + " that nothing is lost or shared.",
            target);
      }
      OutputFile.check(target);
      Disk.write(target, pem);
      report.text("FILE", target);
      return show(List.of(name), report);
    }
  }
}
