package io.quorate.operations.node;

import static java.util.Objects.requireNonNull;

import io.quorate.operations.host.Host;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Where a node's engine finds its application. Whoever connects there controls the node, so it is a
 * Unix socket in a private folder, unless the operator has put a TCP address into config.toml.
 */
public record AbciSocket(NodeHome node, Host host) {
  private static final String NAME = "abci.sock";

  /** A socket's path has up to 104 bytes on macOS, and 108 on Linux. */
  private static final int PATH_BYTES = 100;

  /** Returns the address that the engine will dial. */
  public SocketAddress address() {
    return node.config()
        .abciSocket()
        .<SocketAddress>map(UnixDomainSocketAddress::of)
        .orElseGet(
            () -> new InetSocketAddress(InetAddress.getLoopbackAddress(), node.ports().abci()));
  }

  /**
   * Points the config at this folder's socket, as the folder may have moved or its config have been
   * made elsewhere. An engine that runs has read the config already, so it then stays.
   */
  public void prepare() {
    prepare(true);
  }

  /** As {@link #prepare}, before the engine starts. The application may be listening already. */
  public void prepareEngine() {
    prepare(!host.accepts(address()));
  }

  private void prepare(boolean mayChange) {
    Path wanted = node.folder().resolve(NAME);
    if (Bytes.utf8(wanted.toString()).size() > PATH_BYTES) {
      wanted =
          Path.of(
              "/tmp",
              "quorate-" + Hash.of(Bytes.utf8(wanted.toString())).toString().substring(0, 24),
              NAME);
    }
    Optional<Path> now = node.config().abciSocket();
    if (now.map(path -> path.endsWith(NAME))
        .orElseGet(() -> node.config().hasFirstAbciPort(node.ports()))) {
      secure(requireNonNull(wanted.getParent()));
      if (mayChange && !now.equals(Optional.of(wanted)) && host.engineIn(node.folder()).isEmpty()) {
        node.config().setAbciSocket(wanted);
      }
    }
  }

  /** In /tmp, another user may have made the folder first. */
  private void secure(Path folder) {
    try {
      Disk.createFolder(folder);
      if (!folder.equals(node.folder())
          && !Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS)
              .equals(Files.getOwner(node.folder()))) {
        throw new InputException(
            "%s belongs to another user. Delete it, or move the node to a shorter path.", folder);
      }
    } catch (IOException e) {
      throw Disk.failed("write", folder, e);
    }
  }
}
