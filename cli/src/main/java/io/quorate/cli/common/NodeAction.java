package io.quorate.cli.common;

import io.quorate.operations.host.Jvm;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.proxy.profile.GenesisFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command about one node's folder. */
public abstract class NodeAction extends Action {
  public static final String PROFILE = "node";

  @Option(
      names = "--dir",
      order = 1,
      paramLabel = "DIR",
      description = "The node's folder (default: node, under QUORATE_HOME).")
  @Nullable Path folder;

  protected NodeHome node() {
    return new NodeHome(folder != null ? folder : home().folder().resolve("node"));
  }

  /** Prints what the node is, and the two commands that run it. */
  protected Exit showHowToRun(Path engine, Report report) {
    NodeHome node = node();
    node.abciSocket(host()).prepare();
    progress("Run APP and ENGINE in two terminals, in either order.");
    PublicKey key = node.validatorKey().publicKey();
    report.text("CHAIN", Printable.of(GenesisFile.trust(node.genesis()).chainId()));
    report.text("GENESIS", node.genesis());
    report.text(
        (Files.exists(node.store()) ? node.roster(host()) : GenesisFile.roster(node.genesis()))
                .set()
                .keys()
                .contains(key)
            ? "VALIDATOR"
            : "OBSERVER",
        key);
    report.text("RPC", node.rpc());
    report.text("APP", quorate(node.nodeArguments()));
    boolean needsLauncher = node.config().hasRemotePeers() || node.config().syncs();
    report.text(
        "ENGINE",
        needsLauncher
            ? quorate(Stream.concat(Stream.of("engine"), node.engineArguments().stream()).toList())
            : Shell.line(engine.toString(), node.engineArguments()));
    return report.ok();
  }

  private static String quorate(List<String> arguments) {
    return Shell.line(
        "java", Stream.concat(Stream.of("-jar", Jvm.jar()), arguments.stream()).toList());
  }
}
