package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A command's run outside any block, which changes nothing and which nobody has signed. */
public record DryRun(
    Outcome outcome, long fuel, List<Map.Entry<KeyPath, Optional<Bytes>>> changes) {
  /**
   * Runs as the first command of a block would, after a draft, if there is one, is deployed for
   * free and without a grant.
   */
  public static DryRun of(
      Trie state,
      Block block,
      PublicKey signer,
      Command command,
      Statement.@Nullable Deploy draft) {
    StateWire.Chain chain = SystemRecords.chainOf(state);
    Overlay overlay = new Overlay(state);
    if (draft != null) {
      MeteredState free = new MeteredState(overlay, Meter.unlimited());
      try {
        new Functions(
                free,
                new Rights(free, StateWire.Chain.newBuilder().setOpen(true).build(), signer),
                block)
            .deploy(draft);
      } catch (CommandFailure e) {
        throw new InputException("%s", e.failure().message());
      }
    }
    if (!new Rights(new MeteredState(overlay, Meter.unlimited()), chain, signer).hasAny()) {
      return new DryRun(
          new Outcome(
              Hash.of(command.encode()),
              Failure.of(Code.NO_RIGHTS, signer.toString(), 0),
              false,
              List.of()),
          0,
          List.of());
    }
    Meter meter = new Meter(command.fuel());
    CommandRun run =
        new CommandRun(
            new KeyLocator(new MeteredState(overlay, meter), chain.getShard(), null),
            chain,
            signer,
            command.terms(),
            block);
    Outcome outcome = run.run(command, Hash.of(command.encode()), null);
    return new DryRun(
        outcome,
        meter.used(),
        outcome.failure() != null
            ? List.of()
            : run.changes().stream()
                .map(
                    change ->
                        Map.entry(
                            KeyPath.fromKey(change.key()), Optional.ofNullable(change.value())))
                .toList());
  }
}
