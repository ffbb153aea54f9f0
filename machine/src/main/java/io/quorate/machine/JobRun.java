package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import io.quorate.machine.wasm.CodeCache;
import io.quorate.machine.wasm.Metered;
import io.quorate.machine.wasm.Program;
import io.quorate.machine.wasm.ProgramCache;
import io.quorate.machine.wasm.Refusal;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job, ready to run on its input state, which it only reads. Every honest node reaches the same
 * outcome. Whatever a run throws is a fault of the process or of the trie that it was given, and no
 * outcome.
 */
public record JobRun(JobDefinition job, Expression.Call call, CodeCache cache) {
  /** An outcome, with the part of the input on which anyone can reach it again. */
  public record Recorded(JobOutcome outcome, QueryWire.Proof readProof) {}

  public JobOutcome on(Trie input) {
    return on(input, null);
  }

  /** Takes a module to run in place of the deployed one, for a trial. */
  public JobOutcome on(Trie input, @Nullable Bytes draft) {
    if (!input.hash().equals(job.inputRoot())) {
      throw new VerificationException(
          Rule.PROOF_ROOT, "The job reads the state %s, not %s.", job.inputRoot(), input.hash());
    }
    Meter meter = new Meter(job.fuel());
    List<Bytes> arguments = new ArrayList<>();
    Bytes result = Bytes.EMPTY;
    Failure failure = null;
    try {
      result = compute(input, draft, meter, arguments);
    } catch (Refusal refusal) {
      failure = Failure.of(Code.BAD_MODULE, refusal.getMessage(), 0);
    } catch (CommandFailure e) {
      failure =
          e.failure().is(Code.OUT_OF_FUEL)
              ? Failure.of(Code.JOB_OUT_OF_FUEL, "", job.fuel())
              : e.failure();
    }
    return new JobOutcome(failure, result, meter.used(), arguments.stream().map(Hash::of).toList());
  }

  public Recorded recordedOn(Trie input) {
    Recorder recorder = new Recorder();
    JobOutcome outcome = on(input.observedBy(recorder));
    return new Recorded(outcome, recorder.proofOf(input));
  }

  private Bytes compute(Trie input, @Nullable Bytes draft, Meter meter, List<Bytes> arguments) {
    MeteredState view =
        new MeteredState(new Overlay(input.observedBy(new ReadProofLimit())), meter);
    StateWire.Chain chain = SystemRecords.chain(view.find(SystemKeys.CHAIN));
    Block block = new Block(job.inputHeight() + 1, job.time(), List.of());
    KeyTree tree =
        new KeyTree(
            new KeyLocator(view, chain.getShard(), null),
            new Rights(view, chain, job.signer()),
            block.height());
    for (Expression argument : call.arguments()) {
      arguments.add(
          argument instanceof Expression.Key key
              ? tree.require(key.path())
              : ((Expression.Literal) argument).value());
    }
    Bytes module = draft != null ? draft : deployed(view);
    Program program =
        ProgramCache.get(
            Hash.of(module),
            Sandbox.JOB,
            () -> Program.compile(Metered.of(module, Sandbox.JOB), cache));
    meter.charge(program.startFuel());
    return FunctionHost.run(
        program,
        new FunctionHost.Call(call.name(), arguments, job.signer(), block, job.digest()),
        tree,
        meter);
  }

  private Bytes deployed(MeteredState view) {
    Leaf leaf = requireNonNull(view.find(SystemKeys.module(job.function().code())));
    return Deployed.checked(leaf, view.attachment(leaf, Deployed.module(leaf).getSize()));
  }
}
