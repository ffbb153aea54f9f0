package io.quorate.simulation.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.client.QuorateException;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.shards.DirectoryMover;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.UnfinishedException;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWriter;
import io.quorate.simulation.runtime.SimulatedProcess;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * An admin who now and then moves a directory to another shard, or takes a validator out and puts
 * it back.
 */
public record Admin(
    TreeClient client,
    LocalCluster cluster,
    Ledger ledger,
    SimulatedProcess process,
    RandomGenerator random) {
  private static final long LONGEST_PAUSE_SECONDS = 60;

  public void run(BooleanSupplier goesOn) {
    while (!process
        .deadline(Duration.ofSeconds(random.nextLong(1, LONGEST_PAUSE_SECONDS)))
        .await(() -> !goesOn.getAsBoolean())) {
      try {
        if (client.isSharded() && random.nextInt(4) > 0) {
          move();
        } else {
          replaceValidator();
        }
      } catch (QuorateException | UnfinishedException e) {
        process.log((e.getMessage() + "\n").getBytes(UTF_8));
      }
    }
  }

  /** Puts back each validator that is out, as the admin may have been killed in between. */
  public static void restoreValidators(TreeClient client, LocalCluster chain) {
    TreeClient shard = client.only(chain.shard());
    Roster roster = shard.main().read().roster();
    chain.nodes().stream()
        .filter(node -> !roster.set().keys().contains(node.validatorKey().publicKey()))
        .forEach(
            node ->
                send(
                    shard,
                    new Statement.AddValidator(
                        node.validatorKey().publicKey(), node.name(), NewChain.POWER)));
  }

  private void move() {
    var unused =
        new DirectoryMover(client.writer())
            .move(any(ledger.directories()), any(client.shards().numbers()));
  }

  private void replaceValidator() {
    LocalCluster chain = any(cluster.chains());
    restoreValidators(client, chain);
    if (chain.nodes().size() > 1) {
      // Always the same one, so that a removal which comes late cannot leave too few.
      send(
          client.only(chain.shard()),
          new Statement.RemoveValidator(chain.nodes().get(0).validatorKey().publicKey()));
      restoreValidators(client, chain);
    }
  }

  private static void send(TreeClient shard, Statement change) {
    try (TreeWriter writer = shard.writer(shard.key(), Dispatcher.Policy.USUAL)) {
      writer.write(Command.of(change)).orThrow();
    }
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
