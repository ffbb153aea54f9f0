package io.quorate.judge;

import io.quorate.protocol.PublicKey;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a Judge runs.
 *
 * @param genesisFiles the trust root of each chain that it hears
 * @param observers those beside the validators whose claims and alarms count
 * @param webhook where to post each case that opens, changes or closes
 */
public record JudgeSettings(
    Path folder,
    String host,
    int port,
    List<Path> genesisFiles,
    Set<PublicKey> observers,
    @Nullable NodeAddress webhook) {
  public JudgeSettings {
    genesisFiles = List.copyOf(genesisFiles);
    observers = Set.copyOf(observers);
  }
}
