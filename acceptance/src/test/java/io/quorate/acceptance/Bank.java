package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.QuorateException;
import io.quorate.operations.shards.DirectoryMover;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TxId;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.shards.StepRelayer;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWriter;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Accounts in a directory on each shard, and transfers that a story can leave at any phase. */
final class Bank implements AutoCloseable {
  /** How far a transfer gets before its client is gone. */
  enum Phase {
    ONE_PREPARED,
    ALL_PREPARED,
    DECIDED,
    ONE_FINISHED
  }

  static final int BALANCE = 1_000;

  final TreeClient tree;
  final TreeWriter writer;
  final StepRelayer relayer;
  final List<String> accounts;
  private final SigningKey key;
  private final String name;

  Bank(TestCluster cluster, String name, int each) {
    this.name = name;
    key = cluster.admin();
    tree = cluster.tree();
    writer = tree.writer(key, Dispatcher.Policy.USUAL);
    relayer = new StepRelayer(tree.shards());
    accounts =
        tree.shards().numbers().stream()
            .flatMap(shard -> IntStream.range(0, each).mapToObj(i -> account(shard, i)))
            .toList();
    tree.shards()
        .numbers()
        .forEach(
            shard ->
                assertThat(new DirectoryMover(writer).move(KeyPath.parse(name + shard), shard))
                    .isZero());
    writer
        .write(
            TestCluster.command(
                accounts.stream().map(account -> account + "=" + BALANCE).toArray(String[]::new)))
        .orThrow();
  }

  String account(int shard, int number) {
    return name + shard + "/" + number;
  }

  static Command transfer(String from, String to) {
    return TestCluster.command(from + "=sum(" + from + ",\"-1\")", to + "=sum(" + to + ",\"1\")");
  }

  /**
   * Signs, for the first shard, a transfer to its account of that number from those of shards 2 and
   * 3.
   */
  Envelope sign(int number, Duration lifetime) {
    Command command =
        Command.of(
            Stream.of(2, 3)
                .flatMap(
                    shard -> transfer(account(shard, number), account(1, number)).then().stream())
                .toArray(Statement[]::new));
    return tree.shards()
        .get(1)
        .sign(
            List.of(command.withFuel(200_000)),
            Stream.of(2, 3)
                .map(
                    shard ->
                        new Hold(shard, KeyAccess.value(KeyPath.parse(account(shard, number)))))
                .toList(),
            lifetime,
            key);
  }

  @CanIgnoreReturnValue
  TxId abandon(int number, Phase phase) {
    boolean decided = phase.compareTo(Phase.DECIDED) >= 0;
    Envelope envelope = sign(number, Duration.ofSeconds(decided ? 35 : 15));
    relayer.prepare(
        envelope,
        phase == Phase.ONE_PREPARED ? List.of(2) : List.of(2, 3),
        Testbed.ENVIRONMENT.deadline(User.PATIENCE));
    if (decided) {
      relayer.decide(envelope, Testbed.ENVIRONMENT.deadline(User.PATIENCE));
    }
    if (phase == Phase.ONE_FINISHED) {
      relayer.finish(2, envelope.id(), Testbed.ENVIRONMENT.deadline(User.PATIENCE));
    }
    return envelope.id();
  }

  /** Checks that a transfer was applied whole if it was decided, and otherwise not at all. */
  void check(int number, Phase phase, TxId id) {
    int moved = phase.compareTo(Phase.DECIDED) >= 0 ? 1 : 0;
    assertThat(balances(Stream.of(1, 2, 3).map(shard -> account(shard, number)).toList()))
        .as("%s", phase)
        .containsExactly(BALANCE + 2 * moved, BALANCE - moved, BALANCE - moved);
    Fate fate =
        User.patiently()
            .until(
                () -> tree.status(new CommandId(id, 0).toString()).fate(),
                found -> found != Fate.Missing.NOT_YET);
    assertThat(fate instanceof Fate.Ran).isEqualTo(moved == 1);
  }

  List<Integer> balances(List<String> names) {
    List<KeyPath> keys = names.stream().map(KeyPath::parse).toList();
    return tree.values(ReadConsistency.NEWEST, keys).items(keys).stream()
        .map(item -> Integer.valueOf(item.value().text()))
        .toList();
  }

  void checkTotal() {
    assertThat(balances(accounts).stream().mapToInt(Integer::intValue).sum())
        .isEqualTo(BALANCE * accounts.size());
  }

  void awaitNothingLeft() {
    User.patiently()
        .ignoreExceptionsInstanceOf(QuorateException.class)
        .until(
            () ->
                tree.shards().numbers().stream()
                    .map(shard -> tree.shards().get(shard).readSettled())
                    .allMatch(
                        state ->
                            Stream.of(
                                    SystemKeys.LOCKS,
                                    SystemKeys.PREPARED,
                                    SystemKeys.DECISIONS,
                                    SystemKeys.MOVES)
                                .allMatch(prefix -> state.under(prefix).isEmpty())));
  }

  @Override
  public void close() {
    writer.close();
    tree.close();
  }
}
