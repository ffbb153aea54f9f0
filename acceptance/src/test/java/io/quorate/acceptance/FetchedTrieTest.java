package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.proxy.chain.ChainClient;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FetchedTrieTest {
  @AutoClose private final TestCluster cluster = new TestCluster("fetched-trie");
  private final User user = cluster.user;

  @Test
  void aStateThatIsFetchedOnDemandCanBeWrittenWhereItWasNeverRead() {
    cluster.up("--nodes", 1).write("a=1", "b/c=2", "d=3");
    List<Leaf> added = List.of(new Leaf(KeyPath.parse("b/e").key(), Bytes.utf8("new"), null));
    try (ChainClient chain = user.chain(TestCluster.PATIENT)) {
      ProvedState state = chain.read();
      Trie read = state.trie();
      assertThat(read.find(added.get(0).key())).isNull();
      assertThat(state.trie().with(added, List.of()).hash())
          .isEqualTo(read.with(added, List.of()).hash());
    }
  }
}
