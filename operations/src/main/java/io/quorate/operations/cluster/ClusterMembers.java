package io.quorate.operations.cluster;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Ports;
import io.quorate.operations.node.EngineConfig;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.node.NodeSettings;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.UnfinishedException;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.tree.ClientBuilder;
import io.quorate.proxy.tree.TreeClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Adds nodes to one chain of the running local cluster, and takes them out. */
public record ClusterMembers(LocalCluster cluster) {

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  public void add() {
    Host host = cluster.host();
    List<NodeHome> before = cluster.whole().nodes();
    int number = LocalCluster.numberOf(before.get(before.size() - 1)) + 1;
    if (number > Layout.MOST_NODES) {
      throw new InputException("A local cluster's nodes go up to node%d.", Layout.MOST_NODES);
    }
    NodeHome node = cluster.node(number);
    Ports ports = cluster.layout().ports(number);
    ports
        .firstTaken(host)
        .ifPresent(
            port -> {
              throw new InputException("Port %d, which %s needs, is taken.", port, node.name());
            });
    // A snapshot needs two headers after it, which a young and idle chain would be slow to make.
    send(Command.of());
    send(Command.of());

    node.create(
        new NodeSettings(
            ports,
            List.of(),
            cluster.judge().address(),
            cluster.layout().keep(),
            RpcCredentials.NONE),
        EngineConfig.LOOPBACK,
        List.of(),
        host);
    node.begin(GenesisFile.json(cluster.genesis()));
    introduce();
    node.syncFromPeers(host);
    Instant began = host.environment().now();
    cluster.start(new LocalCluster.Parts(List.of(node), false));
    host.progress(
        node.name()
            + " fetched the state and caught up in "
            + Duration.between(began, host.environment().now()).toSeconds()
            + " s.");
    change(
        new Statement.AddValidator(node.validatorKey().publicKey(), node.name(), NewChain.POWER));
    host.progress(node.name() + " is a validator.");
    announce();
  }

  public void remove(String name, boolean force) {
    LocalCluster.Parts chosen = cluster.parts(List.of(name));
    if (chosen.nodes().isEmpty()) {
      throw new InputException(
          "The %1$s is not a node. 'quorate cluster stop %1$s' stops it.", name);
    }
    NodeHome node = chosen.nodes().get(0);
    PublicKey key = node.validatorKey().publicKey();
    try (TreeClient tree = client().shard(cluster.shard()).connect()) {
      ChainClient chain = tree.main();
      if (chain.read().roster().set().keys().contains(key)) {
        if (!force) {
          ValidatorLiveness.checkRestSuffice(chain, key);
        }
        change(new Statement.RemoveValidator(key));
      }
    }
    cluster.stop(chosen);
    Disk.delete(node.folder());
    introduce();
    announce();
  }

  /** Returns once the new set has signed a header. */
  private void change(Statement statement) {
    ProvedWrite written = send(Command.of(statement));
    long missing = written.command().missingApprovals(written.outcome());
    if (missing > 0) {
      throw new UnfinishedException(
          "The validators have not changed yet: "
              + missing
              + " more admin(s) must approve. See 'quorate admins pending'.");
    }
    send(Command.of());
  }

  @CanIgnoreReturnValue
  private ProvedWrite send(Command command) {
    try (TreeClient tree = client().shard(cluster.shard()).connect()) {
      return tree.writer().write(command).orThrow();
    }
  }

  private void introduce() {
    NewChain.introduce(cluster.nodes());
    Profile.update(
        cluster.profileFile(),
        profile -> profile.reaching(cluster.nodes().stream().map(NodeHome::rpc).toList()));
  }

  /** Whether some shard still takes an earlier chain for this one. */
  boolean isUnknownToAShard() {
    if (cluster.shard() == 0) {
      return false;
    }
    String chainId = GenesisFile.trust(cluster.genesis()).chainId();
    try (TreeClient tree = client().connect()) {
      return tree.shards().numbers().stream()
          .map(shard -> tree.shards().get(shard).read().shards().get(cluster.shard() - 1))
          .anyMatch(known -> !known.chainId().equals(chainId));
    }
  }

  /** Tells every shard which chain this one now is, and where its nodes are. */
  void announce() {
    if (cluster.shard() != 0) {
      try (TreeClient tree = client().connect()) {
        tree.writer()
            .write(
                Command.of(
                    new Statement.TrustShard(
                        Shard.of(
                            GenesisFile.trust(cluster.genesis()),
                            cluster.nodes().stream()
                                .limit(Limits.SHARD_NODES)
                                .map(node -> node.rpc().toString())
                                .toList()))))
            .orThrow();
      }
    }
  }

  private ClientBuilder client() {
    return new ClientBuilder()
        .home(cluster.home().folder())
        .profile(LocalCluster.PROFILE)
        .settings(
            ClientSettings.DEFAULT
                .withTimeout(PATIENCE)
                .withEnvironment(cluster.host().environment()));
  }
}
