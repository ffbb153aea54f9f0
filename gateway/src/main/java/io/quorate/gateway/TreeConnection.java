package io.quorate.gateway;

import io.quorate.client.QuorateException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.tree.TreeClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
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

  /** Requests that have the old client can end by themselves in this time. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  /** A client, and what it trusts of each of the tree's chains, in order. */
  record Served(TreeClient client, List<Trust> roots) {}

  private final Supplier<TreeClient> connect;
  private final Map<String, Trust> earlier = new ConcurrentHashMap<>();
  private final Lock looking = new ReentrantLock();
  private volatile Served served;
  private Deadline nextLook = Environment.SYSTEM.deadline(BETWEEN_LOOKS);

  TreeConnection(Supplier<TreeClient> connect) {
    this.connect = connect;
    TreeClient client = connect.get();
    this.served = new Served(client, client.trustOnDisk());
  }

  /** Connecting can be slow, so only the one request that finds the profile moved waits for it. */
  Served served() {
    if (looking.tryLock()) {
      try {
        if (nextLook.hasPassed()) {
          followProfile();
          nextLook = Environment.SYSTEM.deadline(BETWEEN_LOOKS);
        }
      } finally {
        looking.unlock();
      }
    }
    return served;
  }

  TreeClient client() {
    return served().client();
  }

  List<Trust> roots() {
    return served().roots();
  }

  /** Returns what it trusts of a chain that it serves, or has served since it started. */
  Optional<Trust> trustOf(String chainId) {
    Served now = served();
    return now.roots().stream().anyMatch(root -> root.chainId().equals(chainId))
        ? Optional.of(now.client().chainOf(chainId).light().profile().trust())
        : Optional.ofNullable(earlier.get(chainId));
  }

  private void followProfile() {
    Served old = served;
    try {
      List<Trust> roots = old.client().trustOnDisk();
      if (!Trust.fingerprint(roots).equals(Trust.fingerprint(old.roots()))) {
        TreeClient client = connect.get();
        old.roots().forEach(root -> earlier.put(root.chainId(), root));
        served = new Served(client, roots);
        LOG.info(
            "The profile has moved. The gateway now serves the chain {}.",
            Printable.word(client.main().chainId()));
        CompletableFuture.delayedExecutor(GRACE.toSeconds(), TimeUnit.SECONDS)
            .execute(old.client()::close);
      }
    } catch (InputException | QuorateException e) {
      LOG.warn("The gateway keeps to the chain that it has. {}", e.getMessage());
    }
  }

  @Override
  public void close() {
    served.client().close();
  }
}
