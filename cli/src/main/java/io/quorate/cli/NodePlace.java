package io.quorate.cli;

import io.quorate.cli.local.Jvm;
import io.quorate.cli.local.NodeHome;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.proxy.files.GenesisFile;
import io.quorate.proxy.files.Home;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that says where a node lives. */
final class NodePlace {
  static final String PROFILE = "node";

  Home home() {
    return Home.fromEnvironment();
  }

  @Option(
      names = "--dir",
      order = 1,
      paramLabel = "DIR",
      description = "The node's folder (default: node, under QUORATE_HOME).")
  @Nullable Path folder;

  NodeHome node() {
    return new NodeHome(folder != null ? folder : home().folder().resolve("node"));
  }

  /** Prints what the node is, and the two commands that run it. */
  Exit showHowToRun(Path engine, Report report) {
    NodeHome node = node();
    node.abciSocket().prepare();
    Action.progress("Run APP and ENGINE in two terminals, in either order.");
    PublicKey key = node.validatorKey().publicKey();
    report.text("CHAIN", Printable.of(GenesisFile.trust(node.genesis()).chainId()));
    report.text("GENESIS", node.genesis());
    report.text(
        (Files.exists(node.store()) ? node.roster() : GenesisFile.roster(node.genesis()))
                .set()
                .keys()
                .contains(key)
            ? "VALIDATOR"
            : "OBSERVER",
        key);
    report.text("RPC", node.rpc());
    report.text(
        "APP",
        Shell.line(
            "java",
            Stream.concat(Stream.of("-jar", Jvm.jar()), node.nodeArguments().stream()).toList()));
    report.text("ENGINE", Shell.line(engine.toString(), node.engineArguments()));
    return report.ok();
  }
}
