package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReleaseIT {
  @Test
  void theArchiveRunsTheDemoFromAnyFolderWithOnlyJava() {
    try (TestCluster cluster = new TestCluster("release")) {
      User user = cluster.user;
      user.variables.remove("QUORATE_ENGINE");
      user.shell(
              """
              set -e; archive=$(release/build "$QUORATE_HOME"); cd "$QUORATE_HOME"
              mkdir 'my programs' tools; tar -xzf "$archive" -C 'my programs' --strip-components 1
              for tool in bash dirname readlink nohup; do ln -s "$(command -v $tool)" tools/; done
              ln -s "$PWD/my programs/bin/quorate" tools/\
              """)
          .ok();
      Path top = user.file("my programs");
      assertThat(top.resolve("completion/quorate.bash"))
          .content()
          .contains("txverify", "--request-id");
      assertThat(top.resolve("licenses/java/THIRD-PARTY.txt"))
          .content()
          .contains("rocksdbjni", "javalin");
      assertThat(top.resolve("verify.html")).content().contains("Check a Quorate receipt");
      for (String needed :
          List.of("examples/programs/go/route.wasm", "examples/ledger.csv", "spec/vectors")) {
        assertThat(top.resolve(needed)).exists();
      }
      assertThat(top.resolve("licenses/engine"))
          .isDirectoryRecursivelyContaining("glob:**/cometbft@*/LICENSE");

      user.variables.putAll(
          Map.of(
              "JAVA_HOME",
              System.getProperty("java.home"),
              "QUORATE_ENGINE",
              "",
              "XDG_CACHE_HOME",
              user.file("cache").toString()));
      assertThat(user.shell("cd / && PATH=$QUORATE_HOME/tools quorate demo --nodes 1").ok().out())
          .contains("RESULT: 3628800\n");
      assertThat(user.file("cache")).doesNotExist();
    }
  }
}
