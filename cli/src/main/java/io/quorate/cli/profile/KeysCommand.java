package io.quorate.cli.profile;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.Report;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "keys",
    description = "Make and list the keys that sign your writes.",
    subcommands = {KeysCommand.New.class, KeysCommand.Show.class},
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
}
