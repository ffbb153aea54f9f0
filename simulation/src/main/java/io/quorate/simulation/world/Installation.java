package io.quorate.simulation.world;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Release;
import io.quorate.protocol.Rules;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The release that a simulated node has. All are this release's code, so all serve read indexes.
 */
public enum Installation {
  /** It has rules 1, and never tells its engine of others, as the first release. */
  FIRST,
  /** It has rules 1 and knows of upgrades, as this release will stand to a later one. */
  OUTDATED,
  CURRENT;

  Release release() {
    return this == CURRENT
        ? Release.THIS
        : new Release(name().toLowerCase(Locale.ROOT), Rules.V1.version());
  }

  /** Makes a cluster that has not started yet one that the first release has founded. */
  public static void foundOnFirstRules(LocalCluster cluster) {
    for (LocalCluster chain : cluster.chains()) {
      ObjectNode genesis = GenesisFile.json(chain.genesis());
      genesis.withObject("/app_state").put("version", 1).remove("rules");
      genesis.withObject("/consensus_params/version").put("app", "1");
      Stream.concat(Stream.of(chain.genesis()), chain.nodes().stream().map(NodeHome::genesis))
          .forEach(file -> Disk.write(file, genesis));
    }
  }
}
