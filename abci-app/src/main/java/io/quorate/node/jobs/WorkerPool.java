package io.quorate.node.jobs;

import io.quorate.node.jobs.wire.WorkerWire;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.runtime.Scheduler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * Runs each job in a {@link JobWorker} of the lowest priority and with bounded memory, so that no
 * job can slow or stop the node. A worker waits a while for the next job, with its code compiled
 * and warm.
 */
public final class WorkerPool implements JobRunner {
  private static final Duration IDLE = Duration.ofMinutes(10);

  /**
   * The heap holds the largest module as it is compiled, or a job's memory with the largest read
   * proof.
   */
  private static final List<String> JAVA_OPTIONS =
      List.of(
          "-Xms32m",
          "-Xmx2g",
          "-XX:+UseSerialGC",
          "-XX:+ExitOnOutOfMemoryError",
          "-XX:+DisplayVMOutputToStderr",
          "-Xlog:disable");

  /**
   * A module's functions are far longer than Java's, and each memory access is a call until it is
   * inlined. By default the JIT gives up on both.
   */
  private static final List<String> JIT_OPTIONS =
      List.of(
          "-XX:+IgnoreUnrecognizedVMOptions",
          "-XX:-DontCompileHugeMethods",
          "-XX:-ClipInlining",
          "-XX:MaxTrivialSize=36",
          "-XX:MaxNodeLimit=200000",
          "-XX:NodeLimitFudgeFactor=8000");

  /** One spell of a worker's waiting. It equals no later one. */
  private record Idle(Process worker, long since) {}

  private final Path codeFolder;
  private final Scheduler scheduler;
  private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();
  private final Set<Process> workers = ConcurrentHashMap.newKeySet();

  /** Takes the folder in which its workers keep compiled code. */
  public WorkerPool(Path codeFolder, Scheduler scheduler) {
    this.codeFolder = codeFolder;
    this.scheduler = scheduler;
  }

  @Override
  public Result run(Order order) {
    Process worker =
        Optional.ofNullable(idle.poll())
            .map(Idle::worker)
            .filter(Process::isAlive)
            .orElseGet(this::start);
    AtomicBoolean over = new AtomicBoolean();
    Runnable stop =
        () -> {
          if (over.compareAndSet(false, true)) {
            worker.destroyForcibly();
          }
        };
    var unused = order.abandoned().thenRun(stop);
    try {
      Result result = converse(worker, order);
      if (over.compareAndSet(false, true)) {
        rest(worker);
      }
      return result;
    } catch (IOException e) {
      throw new UncheckedIOException("Its worker ended early.", e);
    } finally {
      stop.run();
    }
  }

  private static Result converse(Process worker, Order order) throws IOException {
    var message =
        WorkerWire.ToWorker.newBuilder()
            .setDefinition(order.job().encode().toByteString())
            .setCall(order.call().toByteString())
            .setRecorded(order.recorded());
    while (true) {
      message.build().writeDelimitedTo(worker.getOutputStream());
      worker.getOutputStream().flush();
      WorkerWire.FromWorker reply =
          WorkerWire.FromWorker.parseDelimitedFrom(worker.getInputStream());
      if (reply == null) {
        throw new java.io.EOFException();
      } else if (reply.getQuery().isEmpty()) {
        return new Result(JobOutcome.decode(Bytes.of(reply.getOutcome())), reply.getJobReadProof());
      }
      message =
          WorkerWire.ToWorker.newBuilder()
              .setPage(
                  order
                      .input()
                      .apply(
                          Ranges.decode(
                              QueryWire.Query.parseFrom(reply.getQuery()).getRangesList()))
                      .toByteString());
    }
  }

  private void rest(Process worker) {
    Idle resting = new Idle(worker, scheduler.nanoTime());
    idle.push(resting);
    scheduler.schedule(
        IDLE,
        () -> {
          if (idle.remove(resting)) {
            worker.destroyForcibly();
          }
        });
  }

  private Process start() {
    List<String> command =
        Stream.of(
                List.of(
                    "nice",
                    "-n",
                    "19",
                    Path.of(System.getProperty("java.home"), "bin", "java").toString()),
                JAVA_OPTIONS,
                JIT_OPTIONS,
                List.of(
                    "-cp",
                    System.getProperty("java.class.path"),
                    JobWorker.class.getName(),
                    codeFolder.toString()))
            .flatMap(List::stream)
            .toList();
    try {
      Process worker =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      workers.add(worker);
      var unused = worker.onExit().thenRun(() -> workers.remove(worker));
      return worker;
    } catch (IOException e) {
      throw new UncheckedIOException("No worker could be started: " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    workers.forEach(Process::destroyForcibly);
  }
}
