package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.client.QuorateException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.TxId;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ReadConsistency;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Transfers between shards while processes are killed. */
@Tag("long")
class ShardFaultsIT {
  @Test
  void eachRoleIsKilledAtEachPhase() {
    try (TestCluster cluster = new TestCluster("shard-phases").up("--shards", 3);
        Bank bank = new Bank(cluster, "bank", 12)) {
      List<Runnable> checks = new ArrayList<>();
      for (Bank.Phase phase : Bank.Phase.values()) {
        for (int victim = 1; victim <= 3; victim++) {
          int number = checks.size();
          TxId id = bank.abandon(number, phase);
          cluster.kill(List.of(cluster.node(victim)));
          cluster.user.run("cluster", "start").ok();
          checks.add(() -> bank.check(number, phase, id));
        }
      }
      bank.awaitNothingLeft();
      checks.forEach(Runnable::run);
      bank.checkTotal();
    }
  }

  @Test
  void twoShardsOfFourKeepTheTotal() throws Exception {
    Random random = new Random(Long.getLong("seed", 1));
    try (TestCluster cluster = new TestCluster("shard-faults").up("--shards", 2, "--nodes", 4);
        Bank bank = new Bank(cluster, "bank", 10)) {
      AtomicBoolean going = new AtomicBoolean(true);
      AtomicLong applied = new AtomicLong();
      AtomicLong audits = new AtomicLong();
      Supplier<String[]> pair =
          () -> {
            int from = 1 + random.nextInt(2);
            return new String[] {
              bank.account(from, random.nextInt(10)), bank.account(3 - from, random.nextInt(10))
            };
          };
      Runnable transfer =
          () -> {
            String[] two = pair.get();
            bank.writer.write(Bank.transfer(two[0], two[1])).orThrow();
            applied.incrementAndGet();
          };
      Runnable audit =
          () -> {
            bank.checkTotal();
            audits.incrementAndGet();
          };
      List<CompletableFuture<Void>> clients =
          Stream.of(transfer, transfer, audit)
              .map(
                  work ->
                      CompletableFuture.runAsync(
                          () -> {
                            while (going.get()) {
                              try {
                                work.run();
                              } catch (QuorateException e) {
                                System.out.println(e.getMessage());
                              }
                              Environment.SYSTEM
                                  .deadline(Duration.ofSeconds(2))
                                  .pause(
                                      Duration.ofMillis(
                                          ThreadLocalRandom.current().nextInt(1_500)));
                            }
                          },
                          Environment.SYSTEM.scheduler()))
              .toList();
      int faults = Integer.getInteger("faults", 8);
      try {
        for (int fault = 0; fault < faults; fault++) {
          // Accounts of its own, so that its locks hold no audit up.
          Process doomed =
              cluster.user.spawn(
                  "./quorate txn --timeout 60s --then bank1/by"
                      + fault
                      + "=1 --then bank2/by"
                      + fault
                      + "=1",
                  cluster.user.file("doomed.log"));
          Bytes lock = SystemKeys.lock(KeyPath.parse("bank2/by" + fault));
          User.patiently()
              .pollInterval(Duration.ofMillis(50))
              .ignoreExceptionsInstanceOf(QuorateException.class)
              .until(
                  () ->
                      !doomed.isAlive()
                          || bank.tree.shards().get(2).readSettled().leaf(lock) != null);
          doomed.destroyForcibly().onExit().join();
          // Every other fault takes a shard's quorum away.
          int first = random.nextInt(8);
          cluster.kill(
              IntStream.rangeClosed(0, fault % 2)
                  .mapToObj(i -> cluster.node(1 + first / 4 * 4 + (first + i) % 4))
                  .toList());
          cluster.user.run("cluster", "start").ok();
          long goal = applied.get() + 3;
          User.patiently().until(() -> applied.get() >= goal);
        }
        cluster.user.run("cluster", "add-node", "--shard", 2).ok();
        long goal = applied.get() + 5;
        User.patiently().until(() -> applied.get() >= goal);
      } finally {
        going.set(false);
      }
      clients.forEach(CompletableFuture::join);
      bank.awaitNothingLeft();
      bank.checkTotal();
      for (int fault = 0; fault < faults; fault++) {
        List<KeyPath> halves =
            List.of(KeyPath.parse("bank1/by" + fault), KeyPath.parse("bank2/by" + fault));
        assertThat(
                bank.tree.values(ReadConsistency.NEWEST, halves).items(halves).stream()
                    .map(item -> item.value() == null)
                    .distinct())
            .hasSize(1);
      }
      assertThat(bank.tree.shards().get(1).read().shards().get(1).validators())
          .isEqualTo(bank.tree.shards().get(2).read().roster().set().hash());
      assertThat(audits.get()).isPositive();
      System.out.println(
          applied
              + " transfers and "
              + audits
              + " reads of the total, through "
              + faults
              + " faults.");
    }
  }
}
