package io.quorate.node.jobs;

import com.google.protobuf.ByteString;
import io.quorate.machine.wasm.CodeCache;
import io.quorate.machine.wasm.DeepThread;
import io.quorate.node.jobs.wire.WorkerWire;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Messages;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.wire.JobWire;
import io.quorate.protocol.wire.QueryWire;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SynchronousQueue;

/**
 * The process in which a node runs jobs, one after another. It speaks with the node on its standard
 * input and output, and ends when that closes.
 */
public final class JobWorker {
  private final SynchronousQueue<WorkerWire.ToWorker> received = new SynchronousQueue<>();
  private final OutputStream out =
      new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
  private final CodeCache cache;

  private JobWorker(CodeCache cache) {
    this.cache = cache;
  }

  /** Takes the folder for compiled code. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    JobWorker worker = new JobWorker(new CodeFolder(Path.of(arguments[0])));
    Thread thread = new DeepThread(worker::serve);
    thread.setUncaughtExceptionHandler(
        (unused, fault) -> {
          System.err.println("A job's worker failed: " + fault);
          Runtime.getRuntime().halt(1);
        });
    thread.start();
    for (var next = WorkerWire.ToWorker.parseDelimitedFrom(System.in);
        next != null;
        next = WorkerWire.ToWorker.parseDelimitedFrom(System.in)) {
      worker.received.put(next);
    }
  }

  private void serve() {
    for (WorkerWire.ToWorker order = take(); ; ) {
      JobDefinition job =
          JobDefinition.decode(
              Messages.parse(JobWire.Definition.parser(), Bytes.of(order.getDefinition()), "job"));
      JobRunner.Result result =
          JobRunner.Result.of(
              new JobRunner.Order(
                  job,
                  Bytes.of(order.getCall()),
                  order.getRecorded(),
                  this::page,
                  new CompletableFuture<>()),
              cache);
      order =
          exchange(
              WorkerWire.FromWorker.newBuilder()
                  .setOutcome(result.outcome().encode().toByteString())
                  .setJobReadProof(result.readProof()));
    }
  }

  private QueryWire.Proof page(Ranges ranges) {
    ByteString query =
        QueryWire.Query.newBuilder().addAllRanges(ranges.encode()).build().toByteString();
    return Messages.parse(
        QueryWire.Proof.parser(),
        Bytes.of(exchange(WorkerWire.FromWorker.newBuilder().setQuery(query)).getPage()),
        "page");
  }

  private WorkerWire.ToWorker exchange(WorkerWire.FromWorker.Builder message) {
    try {
      message.build().writeDelimitedTo(out);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return take();
  }

  private WorkerWire.ToWorker take() {
    try {
      return received.take();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
