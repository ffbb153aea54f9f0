package io.quorate.gateway;

import io.quorate.client.QuorateException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.tree.TreeClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The gateway's client. When the operator moves the profile to another chain, as after a recovery,
 * it connects anew.
 */
final class TreeConnection implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TreeConnection.class);
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

  private final Supplier<TreeClient> connect;
  private final Map<String, Trust> earlier = new HashMap<>();
  private TreeClient client;
  private List<Trust> roots;
  private Deadline nextLook = Environment.SYSTEM.deadline(BETWEEN_LOOKS);

  TreeConnection(Supplier<TreeClient> connect) {
    this.connect = connect;
    this.client = connect.get();
    this.roots = client.trustOnDisk();
  }

  synchronized TreeClient client() {
    if (nextLook.hasPassed()) {
      nextLook = Environment.SYSTEM.deadline(BETWEEN_LOOKS);
      followProfile();
    }
    return client;
  }

  /** Returns what it trusts of each of the tree's chains, in order. */
  synchronized List<Trust> roots() {
    return roots;
  }

  /** Returns what it trusts of a chain that it serves, or has served since it started. */
  synchronized Optional<Trust> trustOf(String chainId) {
    return roots.stream().anyMatch(root -> root.chainId().equals(chainId))
        ? Optional.of(client.chainOf(chainId).light().profile().trust())
        : Optional.ofNullable(earlier.get(chainId));
  }

  private void followProfile() {
    try {
      List<Trust> now = client.trustOnDisk();
      if (!Trust.fingerprint(now).equals(Trust.fingerprint(roots))) {
        TreeClient old = client;
        client = connect.get();
        roots.forEach(root -> earlier.put(root.chainId(), root));
        roots = now;
        LOG.info(
            "The profile has moved. The gateway now serves the chain {}.",
            Printable.word(client.main().chainId()));
        old.close();
      }
    } catch (InputException | QuorateException e) {
      LOG.warn("The gateway keeps to the chain that it has. {}", e.getMessage());
    }
  }

  @Override
  public synchronized void close() {
    client.close();
  }
}
