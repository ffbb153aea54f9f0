package io.quorate.operations.recovery;

import io.quorate.operations.host.Host;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.state.Succession;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Moves a stopped node to the chain that takes over from its own. The old chain stays in its folder
 * as evidence.
 */
public final class Switchover {
  private Switchover() {}

  /**
   * Returns where the old chain now is. The genesis is replaced last, so after a crash running it
   * again finishes the job.
   */
  public static Path run(NodeHome node, Path genesis, Host host) {
    node.checkStopped(host);
    String own = GenesisFile.trust(node.genesis()).chainId();
    String next = GenesisFile.trust(genesis).chainId();
    Succession succession =
        GenesisFile.succession(genesis)
            .orElseThrow(
                () ->
                    new InputException(
                        "%s takes over from no chain. 'quorate recover' makes a genesis that does.",
                        genesis));
    Path retired = node.retired(succession.oldChainId());
    if (own.equals(next)) {
      return retired;
    }
    if (!own.equals(succession.oldChainId())) {
      throw new InputException(
          "That genesis takes over from the chain %s, but this node is on %s.",
          Printable.brief(succession.oldChainId()), Printable.brief(own));
    }
    NodeHome.checkSnapshotBeside(genesis);
    if (!Files.exists(retired.resolve("data"))) {
      for (Path file : List.of(node.genesis(), node.snapshot(), node.config().file())) {
        if (Files.exists(file)) {
          Disk.copy(file, retired.resolve(node.folder().relativize(file)));
        }
      }
      Disk.move(node.folder().resolve("data"), retired.resolve("data"));
    }
    node.join(genesis);
    return retired;
  }
}
