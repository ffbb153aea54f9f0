package io.quorate.bench;

import io.quorate.cli.load.LoadDriver;
import io.quorate.cli.load.Workloads;
import io.quorate.client.Job;
import io.quorate.client.JobRequest;
import io.quorate.client.Quorate;
import io.quorate.client.Txn;
import io.quorate.node.jobs.WorkerPool;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * Measures on four validators how soon a trivial job settles, and what a long one does to a lone
 * write.
 */
public final class JobRows {
  private static final LoadDriver LONE =
      new LoadDriver(0, 1, Duration.ofSeconds(4), Duration.ofSeconds(12));
  private static final List<String> LONG = List.of("nbody", "1000000000");
  private static final int JOBS = 40;

  private JobRows() {}

  /** Takes an empty folder and a base port. */
  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    try (Rig rig = new Rig(folder, Integer.parseInt(arguments[1]))) {
      rig.startQuorate();
      try (Quorate quorate = Quorate.builder().home(folder).connect()) {
        quorate.write(
            Txn.create()
                .deploy(
                    "kernels",
                    Bytes.of(Disk.read(ProgramRows.module("c"), Limits.FUNCTION_BYTES))));
        var unused =
            rig.quorate(
                Workloads.Kind.WRITE,
                new LoadDriver(200, LoadDriver.MOST_OPEN, Duration.ZERO, Duration.ofSeconds(30)));
        double[] millis =
            DoubleStream.generate(() -> trivial(quorate)).limit(2 * JOBS).skip(JOBS).toArray();
        double idle = loneWrite(rig);
        Table.note(
            "A trivial job takes %.0f ms at the median, which is %.1f lone writes, and %.0f ms at"
                + " most",
            Table.median(millis),
            Table.median(millis) / idle,
            DoubleStream.of(millis).max().orElseThrow());

        try (WorkerPool one =
            new WorkerPool(folder.resolve("compiled"), Environment.SYSTEM.scheduler())) {
          var running =
              Environment.SYSTEM
                  .scheduler()
                  .async(() -> ProgramRows.run(one, ProgramRows.module("c"), LONG));
          Table.atMost("A lone write beside one worker; idle", loneWrite(rig), idle, "ms", 1.3);
          checkRuns(!running.isDone());
        }
        String id =
            quorate.submitJob(
                JobRequest.of("kernels(\"" + String.join("\",\"", LONG) + "\")")
                    .fuel(Limits.JOB_FUEL));
        double busy = loneWrite(rig);
        checkRuns(quorate.job(id).orElseThrow().status() == Job.Status.PENDING);
        Table.note(
            "While all four nodes run the job, a lone write takes %.2f times as long as idle",
            busy / idle);
      }
    }
  }

  private static double trivial(Quorate quorate) {
    long began = System.nanoTime();
    var unused = quorate.runJob(JobRequest.of("kernels(\"sieve\",\"10\")").out("bench/job"));
    return (System.nanoTime() - began) / 1e6;
  }

  private static double loneWrite(Rig rig) {
    return rig.quorate(Workloads.Kind.WRITE, LONE).millis(50);
  }

  private static void checkRuns(boolean running) {
    if (!running) {
      throw new IllegalStateException("The long job ended before the writes did.");
    }
  }
}
