package io.quorate.operations.recovery;

import io.quorate.operations.host.Host;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A node that was put back from a backup. It keeps its validator's key only together with the live
 * record of what that key has signed, which no backup replaces. So it can never sign a height
 * twice.
 *
 * @param aside where the data that it had before now is
 */
public record Restoration(long height, boolean newKey, Optional<Path> aside) {
  public static Restoration run(Backup backup, NodeHome node, Host host) {
    if (node.exists()) {
      node.checkStopped(host);
    }
    NodeHome unpacked = new NodeHome(node.folder().resolve("restoring"));
    try {
      long height = backup.unpack(unpacked).height();
      boolean keepsKey = Files.exists(node.validatorKeyFile()) && Files.exists(node.signerState());
      check(node, unpacked, height, keepsKey, host);

      if (node.exists()) {
        // Unpacking takes long, and the signer's state must be the last word.
        node.checkStopped(host);
      }
      Path aside = node.retired("before-restore-" + host.environment().now().toEpochMilli());
      if (keepsKey) {
        Disk.copy(node.signerState(), unpacked.signerState());
      } else {
        Disk.write(unpacked.signerState(), NodeHome.unusedSigner());
        putAside(node.validatorKeyFile(), aside);
      }
      putAside(node.folder().resolve("data"), aside);
      Path configs = unpacked.folder().resolve("config");
      Disk.names(configs, "").stream()
          .filter(name -> !Files.exists(node.genesis().resolveSibling(name)))
          .forEach(name -> Disk.copy(configs.resolve(name), node.genesis().resolveSibling(name)));
      node.ensureKeys(host);
      Disk.move(unpacked.folder().resolve("data"), node.folder().resolve("data"));
      return new Restoration(height, !keepsKey, Optional.of(aside).filter(Files::exists));
    } finally {
      Disk.delete(unpacked.folder());
    }
  }

  private static void check(
      NodeHome node, NodeHome unpacked, long height, boolean keepsKey, Host host) {
    Trust chain = GenesisFile.trust(unpacked.genesis());
    if (Files.exists(node.genesis()) && !GenesisFile.trust(node.genesis()).equals(chain)) {
      throw new InputException(
          "The backup is of the chain %s, and the node in %s of another. Choose another --dir.",
          Printable.brief(chain.chainId()), node.folder());
    }
    boolean signedSince = !keepsKey || node.votedHeight() > height;
    if (signedSince
        && (node.exists() ? node : unpacked).settings().peers().isEmpty()
        && unpacked.roster(host).set().members().size() == 1) {
      throw new InputException(
          "The chain's only validator may have signed blocks since this backup, and no peer has"
              + " them. Signing others would fork the chain, so begin a new one from the backup's"
              + " state: see 'quorate genesis assemble --help'.");
    }
  }

  private static void putAside(Path path, Path aside) {
    if (Files.exists(path)) {
      try {
        Disk.move(path, Disk.createFolder(aside).resolve(path.getFileName()));
      } catch (IOException e) {
        throw Disk.failed("write", aside, e);
      }
    }
  }
}
