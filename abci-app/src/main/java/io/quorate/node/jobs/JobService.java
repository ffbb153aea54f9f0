package io.quorate.node.jobs;

import java.util.ArrayList;
import io.quorate.protocol.state.Blobs;
import com.google.protobuf.ByteString;
import io.quorate.protocol.Bytes;
import io.quorate.monitor.Claims;
import io.quorate.protocol.tx.Command;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.machine.Drill;
import java.time.Duration;
import io.quorate.proxy.Environment;
import java.util.function.Function;
import java.util.HashSet;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.Limits;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import io.quorate.monitor.Monitor;
import io.quorate.monitor.MonitorSettings;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;
import java.util.Optional;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.state.Roster;
import java.util.Set;
import io.quorate.store.Store;
import java.util.stream.Stream;
import java.util.function.Supplier;
import io.quorate.protocol.state.SystemKeys;
import java.util.TreeMap;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.light.ValidatorSet;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNull;
/**
 * Follows each job from its submission until nothing more can be asked of this node. It runs the job even if a quorum has ended that already,
 * since one honest run is all that stands between a faulty quorum and its result.
 */
public final class JobService implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JobService.class);

  /** After a fault of this machine, a job waits this long for each fault that it has met. */
  private static final Duration AFTER_FAULT = Duration.ofSeconds(5);

  /** A job that is over is given up after so many. Its input may be pruned everywhere. */
  private static final int MOST_FAULTS = 5;

  /** How long a report on a pending job waits for the other votes. */
  private static final Duration FOR_OTHER_VOTES = Duration.ofSeconds(20);

  /** What this node has done about one job. */
  private static final class Progress {
    final long inputHeight;
    final Set<PublicKey> reported = new HashSet<>();
    Optional<JobOutcome> outcome = Optional.empty();
    Optional<ByteString> witness = Optional.empty();
    boolean reportedQuorum;
    int faults;
    Deadline rested;
    @Nullable Deadline reportDue;

    /** While a task is at work on the job, what abandons that. */
    @Nullable CompletableFuture<Boolean> busy;

    Progress(long inputHeight, Deadline now) {
      this.inputHeight = inputHeight;
      this.rested = now;
    }
  }

  private final Claims claims;
  private final Drill drill;
  private final JobRunner runner;
  private final Supplier<Monitor> monitor;
  private final Environment environment;
  private final JobVoter voter;
  private final JobCursor cursor;
  private final JobSlots slots = new JobSlots();
  private final NavigableMap<Long, Progress> watched = new TreeMap<>();
  private long noticed;
  private long done;
  private boolean closed;

  /** Takes what signs and sends a command of this node's. */
  public JobService(Claims claims, Drill drill, JobRunner runner, Supplier<Monitor> monitor, Consumer<Command> sender, Environment environment) {
    this.claims = claims;
    this.drill = drill;
    this.runner = runner;
    this.monitor = monitor;
    this.environment = environment;
    this.voter = new JobVoter(claims.key(), sender, environment.scheduler());
    MonitorSettings settings = monitor.get().settings();
    this.cursor = new JobCursor(settings.folder().resolve("jobs.json"), settings.trust().chainId());
    this.done = cursor.read();
    this.noticed = done;
  }

  /** Takes note of a state's new jobs, and returns the lowest height that must not be pruned. */
  public synchronized long notice(Trie state) {
    long last = JobRecord.number(state.find(SystemKeys.LAST_JOB));
    if (last > noticed) {
      for (Leaf leaf : state.scan(new Range(SystemKeys.job(noticed + 1), SystemKeys.job(last + 1)))) {
        JobDefinition job = JobRecord.read(leaf).definition();
        watched.put(job.number(), new Progress(job.inputHeight(), environment.deadline(Duration.ZERO)));
      }
      noticed = last;
    }
    return watched.isEmpty() ? Long.MAX_VALUE : watched.firstEntry().getValue().inputHeight;
  }

  /** Begins whatever the newest state calls for. It never waits. */
  public synchronized void look() {
    Trie state = claims.store().newest().map(Store.Version::state).orElse(null);
    if (closed || state == null || notice(state) == Long.MAX_VALUE) {
      return;
    }
    ValidatorSet validators = Roster.of(state).set();
    List<JobRecord> waiting = new ArrayList<>();
    for (long number : List.copyOf(watched.keySet())) {
      Progress progress = requireNonNull(watched.get(number));
      Optional<JobView> open = JobView.in(state, number, validators).filter(view -> !isFinished(view, progress));
      open.filter(view -> advance(view, progress)).ifPresent(view -> waiting.add(view.record()));
      if (open.isEmpty()) {
        Optional.ofNullable(progress.busy).ifPresent(task -> task.complete(true));
        watched.remove(number);
        voter.forget(number);
      }
    }
    for (Optional<JobRecord> next = slots.take(waiting); next.isPresent(); next = slots.take(waiting)) {
      waiting.remove(next.get());
      run(next.get().definition(), Blobs.read(state, SystemKeys.jobCall(next.get().definition().number())));
    }
    long through = watched.isEmpty() ? noticed : watched.firstKey() - 1;
    if (through > done) {
      cursor.write(through);
      done = through;
    }
  }

  /** A job whose outcome contradicts this node is never finished, since a recovery will need the heights that it holds. */
  private boolean isFinished(JobView view, Progress progress) {
    Optional<JobOutcome.Summary> own = progress.outcome.map(JobOutcome::summary).or(() -> view.voteOf(claims.key().publicKey()));
    if (view.record().isPending() || own.filter(view::contradicts).isPresent()) {
      return false;
    } else if (progress.faults >= MOST_FAULTS || !view.job().chainId().equals(cursor.chainId())) {
      return true;
    } else if (own.isEmpty()) {
      return view.record().outcome().isEmpty() || isOverdue(view);
    }
    return progress.reported.containsAll(view.dissenters(own.get())) && (view.haveAllVoted() || !view.record().takesVotes(environment.now()));
  }

  /** Sends and reports what it can, and returns whether the job needs a run. */
  private boolean advance(JobView view, Progress progress) {
    voter.look(view, progress.outcome, isOverdue(view), environment.now());
    if (progress.busy != null || !progress.rested.hasPassed()) {
      return false;
    } else if (progress.outcome.isEmpty()) {
      return !view.record().isPending() || !isOverdue(view);
    } else if (!isReportDue(view, progress, progress.outcome.get().summary())) {
      return false;
    }
    progress.witness.ifPresent(witness -> report(view, progress, progress.outcome.orElseThrow(), witness));
    return progress.witness.isEmpty();
  }

  private boolean isReportDue(JobView view, Progress progress, JobOutcome.Summary own) {
    if (progress.reported.containsAll(view.dissenters(own)) && (progress.reportedQuorum || !view.contradicts(own))) {
      return false;
    }
    if (progress.reportDue == null) {
      progress.reportDue = environment.deadline(FOR_OTHER_VOTES);
    }
    return !view.record().isPending() || progress.reportDue.hasPassed();
  }

  private boolean isOverdue(JobView view) {
    return view.job().isOverdue(cursor.chainId(), environment.now());
  }

  /** A job whose outcome is known runs again to make a witness, which takes far more memory than a run alone. */
  private void run(JobDefinition job, Bytes call) {
    Progress progress = requireNonNull(watched.get(job.number()));
    boolean witnessed = progress.outcome.isPresent();
    begin(job, progress, () -> slots.release(job.signer()), abandoned -> {
      JobRunner.Result result = runner.run(new JobRunner.Order(job, call, witnessed, ranges -> input(job, ranges), abandoned));
      LOG.info("Ran job {}, of {}, with {} fuel.", job.id(), job.function().name(), result.outcome().fuel());
      return () -> {
        progress.outcome = Optional.of(drill.after(job, result.outcome()));
        progress.witness = Optional.of(result.witness()).filter(unused -> witnessed);
      };
    });
  }

  private void report(JobView view, Progress progress, JobOutcome own, ByteString witness) {
    JobDefinition job = view.job();
    boolean contradicted = view.contradicts(own.summary());
    begin(job, progress, () -> {}, abandoned -> {
      monitor.get().reportJob(view.disputedHeight(), job.number(), Stream.concat(view.cast(), Stream.of(voter.vote(job, own))).toList(), witness);
      LOG.warn("{} signed another outcome of job {} than this node computed.", contradicted ? "DISAGREEMENT WITH CLUSTER QUORUM! A quorum" : "A validator", job.id());
      return () -> {
        progress.reported.addAll(view.dissenters(own.summary()));
        progress.reportedQuorum = contradicted;
        progress.witness = Optional.empty();
      };
    });
  }

  /** A node that joined by state sync lacks the input of the jobs that were pending then. Its peers still hold that. */
  private QueryWire.Proof input(JobDefinition job, Ranges ranges) {
    return claims.store().toScan(job.inputHeight()).map(state -> Recorder.prove(state, ranges, true, Limits.PAGE_LEAVES))
        .orElseGet(() -> monitor.get().fetch(job.inputHeight(), job.inputRoot(), ranges));
  }

  /** Does slow work beside the caller. It gives what to note of it, which is then done under the lock, as is the last step. */
  private void begin(JobDefinition job, Progress progress, Runnable lastStep, Function<CompletableFuture<Boolean>, Runnable> work) {
    CompletableFuture<Boolean> abandoned = new CompletableFuture<>();
    progress.busy = abandoned;
    environment.scheduler().execute(() -> {
      Runnable note;
      try {
        note = work.apply(abandoned);
      } catch (RuntimeException fault) {
        note = () -> noteFault(job, progress, fault, abandoned.isDone());
      }
      synchronized (this) {
        note.run();
        lastStep.run();
        progress.busy = null;
        look();
      }
    });
  }

  private void noteFault(JobDefinition job, Progress progress, RuntimeException fault, boolean abandoned) {
    progress.rested = environment.deadline(AFTER_FAULT.multipliedBy(++progress.faults));
    if (!abandoned && !closed) {
      LOG.warn("Job {} met a fault of this node, and will be tried again. {}", job.id(), requireNonNullElse(fault.getMessage(), fault.toString()));
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    runner.close();
  }
}
