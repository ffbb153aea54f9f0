package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.proxy.files.Disk;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A chain that was founded on rules 1 goes on to rules 2. UpgradeIT does that with the first
 * release's own jar.
 */
class RulesStories {
  @Test
  void anOldChainProtectsItsUsersAsFarAsItCanUntilItIsUpgraded() {
    try (TestCluster cluster = new TestCluster("rules")) {
      User admin = cluster.upOnFirstRules("--nodes", 1).user;
      User mallory = cluster.guest("rules-mallory");
      String malloryKey = newKey(mallory);
      admin.run("grant", malloryKey, "fn/price").ok();
      String honest = deploy(mallory, "price", TestModule.running("").bytes());
      admin.run("run", "price()", "--receipt", admin.file("old.json")).ok();
      String thief = deploy(mallory, "price", TestModule.putting("vault/owner", "me"));

      assertThat(admin.run("run", "price()").exits(2).line("BAD"))
          .contains(honest, "quorate fn accept price " + thief);
      assertThat(admin.run("run", "price()", "--lend", "vault").exits(2).line("BAD"))
          .contains("needs rules 2", "quorate rules upgrade");
      assertThat(admin.run("grant", malloryKey, "--call", "price").exits(2).line("BAD"))
          .contains("needs rules 2", "quorate rules upgrade");
      assertThat(admin.run("status").ok().line("UPGRADE")).contains("quorate rules upgrade");
      admin.run("admins", "add", malloryKey).ok();
      assertThat(admin.run("admins", "remove", malloryKey).exits(7).line("BAD"))
          .contains("quorate revoke " + malloryKey + " fn/price");
      assertThat(admin.run("rules").ok().line("RULES")).isEqualTo("1");
      mallory.run("rules", "upgrade").exits(1);

      assertThat(admin.run("rules", "upgrade").ok().line("RULES")).isEqualTo("2");
      Output rules = mallory.run("rules").ok();
      assertThat(List.of(rules.line("RULES"), rules.line("VALIDATOR")))
          .satisfiesExactly(
              version -> assertThat(version).isEqualTo("2"),
              node -> assertThat(node).matches("node1 runs .* rules up to 2"));
      assertThat(admin.run("status").ok().out()).doesNotContain("UPGRADE");
      assertThat(admin.run("rules", "upgrade").ok().line("INFO")).contains("already");
      admin.run("verify", admin.file("old.json"), "--genesis", cluster.cluster.genesis()).ok();

      assertThat(admin.run("run", "price()", "--lend", "vault").exits(1).line("BAD"))
          .contains("other code than the caller meant");
      assertThat(admin.run("run", "price()").exits(1).line("BAD"))
          .contains("may not write vault/owner");
      assertThat(
              Stream.of(
                  admin.run("run", "price()", "--lend", "vault"),
                  admin.run("put", "vault/owner=price()")))
          .as("the call between has accepted nothing")
          .allMatch(refused -> refused.exits(1).line("BAD").contains("other code"));
      admin.run("run", "price()", "--lend", "vault", "--code", "price=" + honest).exits(1);
      admin.run("get", "vault/owner").exits(3);
      admin.run("fn", "accept", "price", honest).exits(2);
      admin.run("fn", "accept", "price", thief).ok();
      admin.run("run", "price()", "--lend", "vault", "--receipt", admin.file("lent.json")).ok();
      assertThat(admin.run("verify", admin.file("lent.json")).ok().out())
          .contains("run price() --lend vault");

      User bob = cluster.guest("rules-bob");
      String bobKey = newKey(bob);
      admin.run("grant", thief, "vault").ok();
      admin.run("grant", bobKey, "--call", "price").ok();
      bob.run("run", "price()").ok();
      bob.run("put", "vault/owner=bob").exits(1);
      assertThat(bob.run("grants", "vault/owner").ok().out())
          .contains(thief + " vault (the code of price)", cluster.admin().publicKey() + " /")
          .doesNotContain(malloryKey);
      admin.run("admins", "add", malloryKey).ok();
      admin.run("admins", "remove", malloryKey).ok();
      assertThat(bob.run("grants").ok().out())
          .contains("CALL: " + bobKey + " price")
          .doesNotContain(malloryKey);
    }
  }

  @Test
  @Tag("simulated")
  void shardsAreUpgradedOneByOneAndTheOwnerDecides() {
    try (TestCluster cluster = new TestCluster("rules-shards")) {
      User admin = cluster.upOnFirstRules("--shards", 2).user;
      String bob = admin.run("keys", "new", "bob", "--raw").ok().out().strip();
      String till = deploy(admin, "till", TestModule.putting("shop/till", "1"));
      List.of("bank", "shop").forEach(prefix -> admin.run("grant", bob, prefix).ok());
      admin.run("grant", till, "shop").ok();
      admin.run("shards", "move", "bank", 1).ok();
      admin.run("shards", "move", "shop", 2).ok();
      Function<String, Output> asBob =
          step -> admin.run("txn", "--then", "bank/bob=1", "--then", step, "--key", "bob");

      admin.run("rules", "upgrade", "--shard", 1).ok();
      assertThat(admin.run("rules").ok().out())
          .contains("RULES: 1\n", "SHARD: 1 is on rules 2", "SHARD: 2 is on rules 1");
      asBob.apply("till()").ok();
      admin.run("txn", "--then", "shop/a=1", "--then", "bank/a=till()").ok();
      assertThat(admin.run("grant", bob, "--call", "till").exits(2).line("BAD"))
          .contains("shard 2 is on rules 1");
      assertThat(admin.run("rules", "upgrade").ok().line("RULES")).isEqualTo("2");

      assertThat(admin.run("revoke", bob, "shop", "--shard", 2).exits(7).line("BAD"))
          .contains("not proved to be on shard 1");
      assertThat(admin.run("grants", "shop").ok().out()).contains(bob + " shop (only on shard 1)");
      assertThat(
              List.of(asBob.apply("shop/till=9").exits(1), asBob.apply("get(shop/till)").exits(1)))
          .allMatch(refused -> refused.line("BAD").contains("locks shop/till"));
      asBob.apply("till()").ok();
      admin.run("revoke", bob, "shop").ok();
    }
  }

  @Test
  @Tag("simulated")
  void aRevocationThatOneShardMissedIsNotCalledDone() {
    try (TestCluster cluster = new TestCluster("rules-missed")) {
      User admin = cluster.up("--shards", 2).user;
      String second = admin.run("keys", "new", "second", "--raw").ok().out().strip();
      admin.run("grant", second, "shop").ok();
      admin.run("grant", second, "--call", "f").ok();
      admin.run("cluster", "stop", "node2").ok();
      admin.run("revoke", second, "--call", "f", "--timeout", "3s").exits(6);
      assertThat(admin.run("grants", "--shard", 1).ok().out()).doesNotContain("CALL");
      admin.run("cluster", "start").ok();
      admin.run("revoke", second, "--call", "f").ok();
      admin.run("admins", "add", second).ok();
      admin.run("admins", "threshold", 2).ok();
      admin.run("cluster", "stop", "node2").ok();
      admin.run("revoke", second, "shop", "--timeout", "3s").exits(6);
      admin.run("cluster", "start").ok();

      assertThat(admin.run("revoke", second, "shop", "--key", "second").exits(7).line("BAD"))
          .contains("on shard 2");
      admin
          .run("admins", "approve", admin.run("admins", "pending", "--raw").ok().out().strip())
          .ok();
      assertThat(admin.run("grants").ok().out()).doesNotContain(second);
    }
  }

  static String deploy(User user, String name, Bytes module) {
    Disk.write(user.file(name + ".wasm"), module.toByteString()::writeTo);
    return user.run("fn", "deploy", name, user.file(name + ".wasm"), "--raw").ok().out().strip();
  }

  private static String newKey(User user) {
    return user.run("keys", "new", "own", "--raw").ok().out().strip();
  }
}
