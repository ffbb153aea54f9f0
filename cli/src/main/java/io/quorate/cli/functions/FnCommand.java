package io.quorate.cli.functions;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.StatementAction;
import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.StateWire;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.OutputFile;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.tree.TreeClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "fn",
    description = "Deploy, list and try user functions, which are WebAssembly modules.",
    subcommands = {
      FnCommand.Deploy.class,
      FnCommand.Ls.class,
      FnCommand.Show.class,
      FnCommand.Remove.class,
      FnCommand.Accept.class,
      FnTryCommand.class
    },
    footer = {
      "  quorate fn deploy primes examples/functions/primes/primes.wasm",
      "  quorate run 'primes(\"100000\")'"
    })
public final class FnCommand extends Group {
  /** Reads a module, and leaves it to the chain to judge. Any other file must not be published. */
  static Statement.Deploy deployment(String name, Path file) {
    if (file.toFile().length() > Limits.JOB_MODULE_BYTES) {
      throw new InputException(
          "%s has %,d bytes, and the limit of a module is %,d. Strip its debug information.",
          file, file.toFile().length(), Limits.JOB_MODULE_BYTES);
    }
    Bytes module = Bytes.of(Disk.read(file, Limits.JOB_MODULE_BYTES));
    if (!module.startsWith(Bytes.utf8("\0asm"))) {
      throw new InputException(
          "%s is not binary WebAssembly, so it was not sent. Compile source, or assemble .wat text,"
              + " to a .wasm file first.",
          file);
    }
    return new Statement.Deploy(name, module);
  }

  @CommandLine.Command(
      name = "deploy",
      description = {
        "Deploy a WebAssembly module under a name, replacing any that has the name, and print the"
            + " code's hash.",
        "It needs a grant on fn/NAME or above it."
      },
      footer = "  quorate fn deploy primes examples/functions/primes/primes.wasm")
  static final class Deploy extends StatementAction {
    @Parameters(index = "0", paramLabel = "NAME", description = "Letters, digits and _.")
    String name = "";

    @Parameters(
        index = "1",
        paramLabel = "FILE",
        description = "A .wasm file: a WASI command, or a module that exports run.")
    Path file = Path.of("");

    @Override
    protected Statement statement() {
      return deployment(name, file);
    }

    @Override
    protected ProvedWrite located(TreeClient tree, ProvedWrite written, Report report) {
      ProvedWrite applied = super.located(tree, written, report);
      try {
        use(
            name,
            tree.status(applied).state().moduleRecord(Hash.parse(applied.outcome().value().text())),
            report);
      } catch (UnreachableException e) {
        // The deployment is proved, and 'fn show' tells the rest.
      }
      return applied;
    }

    @Override
    protected Optional<String> show(Statement statement, Bytes yielded, Report report) {
      code(name, yielded, report);
      return Optional.empty();
    }
  }

  @CommandLine.Command(
      name = "remove",
      description = "Remove a function's name. Grants to its code stay until they are revoked.",
      footer = "  quorate fn remove primes")
  static final class Remove extends StatementAction {
    @Parameters(paramLabel = "NAME", description = "The function.")
    String name = "";

    @Override
    protected Statement statement() {
      return new Statement.RemoveFunction(name);
    }

    @Override
    protected Optional<String> show(Statement statement, Bytes yielded, Report report) {
      code(name, yielded, report);
      return Optional.empty();
    }
  }

  @CommandLine.Command(
      name = "ls",
      description = "List the functions, each with its code's hash.",
      footer = "  quorate fn ls")
  static final class Ls extends ReadAction {
    @Override
    protected Exit answer(Report report) {
      try (TreeClient tree = open()) {
        ProvedState state = state(tree, report);
        ArrayNode list = report.json().putArray("functions");
        for (Deployed function : state.functions()) {
          list.add(Answers.function(function));
          report.line("CODE", Printable.of(function.name()) + " " + function.code());
          report.raw(Bytes.utf8(Printable.of(function.name()) + "\n"));
        }
        report.proof(state.header());
        return report.ok();
      }
    }
  }

  @CommandLine.Command(
      name = "show",
      description =
          "Show a function's hash, who deployed it, what loading it costs, and its code's grants.",
      footer = {"  quorate fn show primes", "  quorate fn show primes --out primes.wasm"})
  static final class Show extends ReadAction {
    @Parameters(paramLabel = "NAME", description = "The function.")
    String name = "";

    @Option(names = "--out", order = 1, paramLabel = "FILE", description = "Also save the module.")
    @Nullable Path out;

    @Override
    protected Exit answer(Report report) {
      try (TreeClient tree = open()) {
        ProvedState state = state(tree, report);
        Optional<Deployed> function = state.function(name);
        function.ifPresent(found -> describe(state, found, report));
        report.proof(state.header());
        return function.isPresent()
            ? report.ok()
            : report.bad(Exit.ABSENT, Failure.of(Code.NO_SUCH_FUNCTION, name, 0).message());
      }
    }

    private void describe(ProvedState state, Deployed function, Report report) {
      StateWire.Module module = state.moduleRecord(function.code());
      List<KeyPath> grants = state.grants(function);
      if (out != null) {
        OutputFile.write(out, state.module(function).toByteString()::writeTo);
      }
      code(name, Bytes.utf8(function.code().toString()), report);
      report.number("BYTES", module.getSize());
      if (module.getUse() != StateWire.Module.Use.JOBS_ONLY) {
        report.number(
            "LOAD", module.getStartFuel() > 0 ? module.getStartFuel() : module.getLoadFuel());
      }
      use(name, module, report);
      report.text("SIGNER", function.deployer());
      report.number("DEPLOYED", function.height());
      ArrayNode list = report.json().putArray("grants");
      for (KeyPath prefix : grants) {
        list.add(prefix.toString());
        report.line("GRANT", Printable.of(prefix.toString()));
      }
    }
  }

  @CommandLine.Command(
      name = "accept",
      description = {
        "Accept the code that someone else has deployed under a function's name, so that this"
            + " profile calls it.",
        "A running gateway or library client of this profile follows."
      },
      footer = "  quorate fn accept primes 5d41...")
  static final class Accept extends ClientAction {
    @Parameters(index = "0", paramLabel = "NAME", description = "The function.")
    String name = "";

    @Parameters(
        index = "1",
        paramLabel = "HASH",
        description = "The SHA-256 of the module that you trust.")
    String hash = "";

    @Override
    protected Exit run(Report report) {
      Hash trusted = Hash.parse(hash);
      try (TreeClient tree = open()) {
        ProvedState state = tree.main().read();
        Hash deployed =
            state
                .function(name)
                .orElseThrow(
                    () ->
                        new InputException(
                            "%s", Failure.of(Code.NO_SUCH_FUNCTION, name, 0).message()))
                .code();
        if (!deployed.equals(trusted)) {
          throw new InputException(
              "The name %s stands for the code %s, not for %s. Nothing was accepted.",
              name, deployed, trusted);
        }
        tree.main().calls().accept(name, trusted);
        code(name, Bytes.utf8(trusted.toString()), report);
        report.proof(state.header());
        return report.ok();
      }
    }
  }

  /** Says so if a module cannot be called as cheaply as most. */
  private static void use(String name, StateWire.Module module, Report report) {
    if (module.getUse() == StateWire.Module.Use.JOBS_ONLY) {
      report.json().put("jobsOnly", true);
      report.line("NOTE", Failure.of(Code.JOBS_ONLY, name, 0).message());
    } else if (module.getUse() == StateWire.Module.Use.CALLS && module.getStartFuel() == 0) {
      report.text(
          "NOTE",
          "The nodes keep as much code compiled as they may, so each call pays for compiling this."
              + " Remove other functions, and deploy it again.");
    }
  }

  private static void code(String name, Bytes hash, Report report) {
    report.json().put("name", name).put("hash", hash.text());
    report.line("CODE", name + " " + hash);
    report.raw(hash);
  }
}
