package io.quorate.machine;

import io.quorate.machine.wasm.CodeCache;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rules;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TxId;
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
        Modules modules =
            new Modules(
                free,
                new Rights(free, chain.toBuilder().setOpen(true).build(), signer),
                block.height());
        if (draft.module().size() > Limits.FUNCTION_BYTES && Rules.of(chain.getRules()).hasJobs()) {
          return refused(command, Failure.of(Code.JOBS_ONLY, draft.name(), 0));
        }
        modules.deploy(draft);
      } catch (CommandFailure e) {
        throw new InputException("%s", e.failure().message());
      }
    }
    if (!new Rights(new MeteredState(overlay, Meter.unlimited()), chain, signer).hasAny()) {
      return refused(command, Failure.of(Code.NO_RIGHTS, signer.toString(), 0));
    }
    Meter meter = new Meter(command.fuel());
    CommandRun run =
        new CommandRun(
            new KeyLocator(new MeteredState(overlay, meter), chain.getShard(), null),
            chain,
            signer,
            Optional.empty(),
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

  /**
   * Runs a job as if the block had submitted it. Its clock and its random bytes are not those that
   * a real one would get.
   */
  public static DryRun of(
      Trie state,
      Block block,
      PublicKey signer,
      JobStatement.Submit submit,
      CallTerms terms,
      Statement.@Nullable Deploy draft) {
    Command command = Command.of(submit);
    String name = submit.call().name();
    Optional<Hash> code =
        draft != null
            ? Optional.of(Hash.of(draft.module()))
            : Optional.ofNullable(state.find(SystemKeys.function(name)))
                .map(leaf -> Deployed.read(leaf).code());
    if (code.filter(found -> terms.allows(name, found)).isEmpty()) {
      return refused(
          command, Failure.of(code.isEmpty() ? Code.NO_SUCH_FUNCTION : Code.CODE_CHANGED, name, 0));
    }
    Hash digest = Hash.of(command.encode());
    var job =
        new JobDefinition(
            "",
            0,
            new CommandId(new TxId(1, digest), 0),
            signer,
            new Outcome.Called(name, code.get()),
            digest,
            block.height() - 1,
            state.hash(),
            block.time(),
            block.time(),
            submit.fuel(),
            Optional.empty());
    JobOutcome ran =
        new JobRun(job, submit.call(), CodeCache.NONE)
            .on(state, draft == null ? null : draft.module());
    return new DryRun(
        new Outcome(digest, ran.failure(), false, List.of(ran.result()))
            .calling(List.of(job.function()), ran.fuel()),
        ran.fuel(),
        List.of());
  }

  /** Whether it failed because a call's own function is too large for a transaction. */
  public boolean isForJobsOnly(Expression.Call call) {
    return Failure.of(Code.JOBS_ONLY, call.name(), 0).equals(outcome.failure());
  }

  private static DryRun refused(Command command, Failure failure) {
    return new DryRun(
        new Outcome(Hash.of(command.encode()), failure, false, List.of()), 0, List.of());
  }
}
