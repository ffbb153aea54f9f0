package io.quorate.machine;

import static java.util.stream.Collectors.toSet;

import com.google.protobuf.ByteString;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.StateWire;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Who may write the keys that a command holds on other shards. Each owner works that out from its
 * own grants as it locks them, and the coordinator goes by its word.
 */
final class WritePermits {
  static final WritePermits NONE = new WritePermits(Map.of());

  private final Map<KeyPath, Set<PublicKey>> holders;

  private WritePermits(Map<KeyPath, Set<PublicKey>> holders) {
    this.holders = holders;
  }

  /**
   * Returns an owner's word on its holds. It fails the command if nobody in it may write one of
   * them, as a lock needs that right.
   */
  static List<ShardWire.Permit> issue(
      Envelope envelope, List<Hold> holds, StateWire.Chain chain, MeteredState view) {
    Command command = envelope.commands().get(0);
    Rights rights = new Rights(view, chain, envelope.signer(), command.terms());
    if (chain.getOpen() || !rights.rules().ownerDecidesRights()) {
      return List.of();
    }
    Set<PublicKey> writers = new LinkedHashSet<>(List.of(envelope.signer()));
    for (String name : FunctionCalls.in(command)) {
      Leaf leaf = view.find(SystemKeys.function(name));
      if (leaf != null) {
        Deployed function = Deployed.read(leaf);
        rights.checkCall(function);
        writers.add(Deployed.holder(function.code()));
      }
    }
    List<ShardWire.Permit> permits =
        writers.stream()
            .map(
                writer ->
                    ShardWire.Permit.newBuilder()
                        .setHolder(writer.toByteString())
                        .addAllHolds(
                            IntStream.range(0, holds.size())
                                .filter(i -> mayLock(writer, holds.get(i).access().path(), rights))
                                .boxed()
                                .toList())
                        .build())
            .filter(permit -> permit.getHoldsCount() > 0)
            .toList();
    Set<Integer> permitted =
        permits.stream().flatMap(permit -> permit.getHoldsList().stream()).collect(toSet());
    for (int i = 0; i < holds.size(); i++) {
      if (!permitted.contains(i)) {
        throw new CommandFailure(Code.FORBIDDEN_TO_LOCK, holds.get(i).access().path());
      }
    }
    return permits;
  }

  /**
   * Beneath a hold on the root the coordinator's grants decide, so only a signer whom the owner
   * lets write everything may take one.
   */
  private static boolean mayLock(PublicKey writer, KeyPath key, Rights rights) {
    return (!key.isRoot() || writer.equals(rights.signer())) && rights.isGranted(writer, key);
  }

  /** Takes the owners' word, and may throw anything if one has signed nonsense. */
  static WritePermits in(List<ShardWire.Reading> readings) {
    Map<KeyPath, Set<PublicKey>> holders = new HashMap<>();
    for (ShardWire.Reading reading : readings) {
      List<Hold> holds = Hold.decode(reading.getHoldsList());
      for (ByteString encoded : reading.getPermitsList()) {
        ShardWire.Permit permit =
            Messages.parse(ShardWire.Permit.parser(), Bytes.of(encoded), "permit");
        PublicKey holder = PublicKey.of(permit.getHolder());
        permit
            .getHoldsList()
            .forEach(
                i ->
                    holders
                        .computeIfAbsent(holds.get(i).access().path(), unused -> new HashSet<>())
                        .add(holder));
      }
    }
    return new WritePermits(holders);
  }

  /**
   * Returns who may write a key, if its owner has said so. A hold on the root does not count, as it
   * does not show whose the key is.
   */
  Optional<Set<PublicKey>> of(KeyPath key) {
    return holders.isEmpty()
        ? Optional.empty()
        : Optional.of(
                key.lineage().stream()
                    .filter(above -> !above.isRoot())
                    .flatMap(above -> holders.getOrDefault(above, Set.of()).stream())
                    .collect(toSet()))
            .filter(found -> !found.isEmpty());
  }
}
