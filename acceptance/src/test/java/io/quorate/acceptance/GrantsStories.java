package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.Bytes;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class GrantsStories {
  @Test
  void aWriteIsRefusedThenGrantedThenRevoked() {
    try (TestCluster cluster = new TestCluster("closed")) {
      User admin = cluster.up("--nodes", 1).user;
      User alice = cluster.guest("closed-alice");
      String key = alice.run("keys", "new", "alice", "--raw").ok().out().strip();
      assertThat(alice.run("keys", "list").ok().line("KEY")).isEqualTo("alice " + key);

      assertThat(alice.run("put", "team/a=1").exits(1).line("BAD"))
          .contains("quorate grant " + key);
      admin.run("put", "wrong=1").ok();
      admin.run("get", "wrong/forged").exits(3);
      admin.run("grant", key, "team").ok();
      alice.run("put", "team/a=2").ok();
      assertThat(alice.run("put", "other=2").exits(1).line("BAD")).contains("no grant on other");
      assertThat(alice.run("grant", key, "/").exits(1).line("BAD")).contains("Only an admin");
      admin.run("revoke", key, "team").ok();
      alice.run("put", "team/a=3").exits(1);

      assertThat(alice.run("get", "team/a").ok().line("RESULT")).isEqualTo("2");
      assertThatThrownBy(() -> LyingNode.rpcOf(cluster.rpc(1)).broadcast(Bytes.utf8("a=1")))
          .hasMessageContaining("This chain is closed");
    }
  }

  @Test
  void aChangeThatWaitsForApprovalsIsNotCalledDone() {
    try (TestCluster cluster = new TestCluster("approvals")) {
      User admin = cluster.up("--nodes", 1).user;
      String second = admin.run("keys", "new", "second", "--raw").ok().out().strip();
      admin.run("admins", "add", second).ok();
      admin.run("admins", "threshold", 2).ok();

      Path receipt = admin.file("grant.json");
      Output first = admin.run("grant", second, "shop", "--receipt", receipt).exits(7);
      assertThat(first.line("BAD")).contains("1 more admin(s)");
      assertThat(admin.run("result", first.line("ID")).exits(7).line("STATUS"))
          .isEqualTo("approved");
      assertThat(admin.run("verify", receipt).ok().out())
          .contains("did not take effect")
          .doesNotContain("was applied");
      admin
          .run("result", admin.run("grant", second, "shop", "--key", "second").ok().line("ID"))
          .ok();
    }
  }
}
