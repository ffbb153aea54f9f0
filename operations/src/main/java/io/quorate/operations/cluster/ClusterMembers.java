package io.quorate.operations.cluster;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.operations.founding.NewChain;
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
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.UnfinishedException;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Adds nodes to one chain of the running local cluster, and takes them out. */
public record ClusterMembers(Home home, LocalCluster cluster, Consumer<String> progress) {
  private static final ClientSettings PATIENT =
      ClientSettings.DEFAULT.withTimeout(Duration.ofSeconds(30));

  public void add() {
    List<NodeHome> before = new LocalCluster(home, progress).nodes();
    int number = LocalCluster.numberOf(before.get(before.size() - 1)) + 1;
    if (number > Layout.MOST_NODES) {
      throw new InputException("A local cluster's nodes go up to node%d.", Layout.MOST_NODES);
    }
    NodeHome node = cluster.node(number);
    Ports ports = cluster.layout().ports(number);
    ports
        .firstTaken()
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
        List.of());
    node.begin(GenesisFile.json(cluster.genesis()));
    introduce();
    node.syncFromPeers();
    Instant began = Instant.now();
    cluster.start(new LocalCluster.Parts(List.of(node), false));
    progress.accept(
        node.name()
            + " fetched the state and caught up in "
            + Duration.between(began, Instant.now()).toSeconds()
            + " s.");
    change(
        new Statement.AddValidator(node.validatorKey().publicKey(), node.name(), NewChain.POWER));
    progress.accept(node.name() + " is a validator.");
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
    try (ChainClient chain = connect()) {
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
    try (ChainClient chain = connect();
        ChainWriter writer =
            chain.writer(
                home.signingKey(Profile.read(home.existingProfile(LocalCluster.PROFILE)).key()))) {
      return writer.write(command).orThrow();
    }
  }

  private void introduce() {
    NewChain.introduce(cluster.nodes());
    Profile.update(
        cluster.profileFile(),
        profile ->
            profile.reaching(
                cluster.nodes().stream().map(NodeHome::rpc).toList(), profile.credentials()));
  }

  /** Tells every shard which chain this one now is, and where its nodes are. */
  public void announce() {
    if (cluster.shard() != 0) {
      Path profile = home.existingProfile(LocalCluster.PROFILE);
      try (TreeClient tree = TreeClient.open(profile, PATIENT, TreeClient.ANY);
          TreeWriter writer =
              tree.writer(home.signingKey(Profile.read(profile).key()), Dispatcher.Policy.USUAL)) {
        writer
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

  private ChainClient connect() {
    return new ChainClient(cluster.profileFile(), PATIENT);
  }
}
