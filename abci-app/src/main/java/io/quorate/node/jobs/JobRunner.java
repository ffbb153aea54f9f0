package io.quorate.node.jobs;

import com.google.protobuf.ByteString;
import io.quorate.evidence.state.FetchedTrie;
import io.quorate.machine.JobRun;
import io.quorate.machine.wasm.CodeCache;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.wire.QueryWire;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Runs jobs, several at once. */
public interface JobRunner extends AutoCloseable {
  /**
   * A run that is asked for.
   *
   * @param call the job's, encoded
   * @param input gives the first page of some ranges of the state that it reads, with its
   *     attachments
   * @param abandoned completes if the outcome is no longer wanted
   */
  record Order(
      JobDefinition job,
      Bytes call,
      boolean recorded,
      Function<Ranges, QueryWire.Proof> input,
      CompletableFuture<?> abandoned) {}

  /** An outcome, with the encoded proof of what the job read if that was asked for. */
  record Result(JobOutcome outcome, ByteString readProof) {
    /** Runs a job in this process. */
    public static Result of(Order order, CodeCache cache) {
      JobRun run = new JobRun(order.job(), order.job().call(order.call()), cache);
      Trie input = FetchedTrie.of(order.job().inputRoot(), order.input());
      if (!order.recorded()) {
        return new Result(run.on(input), ByteString.EMPTY);
      }
      JobRun.Recorded ran = run.recordedOn(input);
      return new Result(ran.outcome(), ran.readProof().toByteString());
    }
  }

  /**
   * Waits for a run. If that is abandoned, or this machine cannot do it, it throws: a fault of the
   * machine is never an outcome.
   */
  Result run(Order order);

  @Override
  void close();
}
