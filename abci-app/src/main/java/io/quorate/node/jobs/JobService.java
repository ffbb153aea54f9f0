package io.quorate.node.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import io.quorate.machine.Drill;
import io.quorate.monitor.Claims;
import io.quorate.monitor.Monitor;
import io.quorate.monitor.MonitorSettings;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Blobs;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows each job from its submission until nothing more can be asked of this node. It runs the
 * job even if a quorum has ended that already, since one honest run is all that stands between a
 * faulty quorum and its result.
 */
public final class JobService implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JobService.class);

  /** After a fault of this machine, a job waits this long for each fault that it has met. */
  private static final Duration AFTER_FAULT = Duration.ofSeconds(5);

  /** A job that is over is given up after so many. Its input may be pruned everywhere. */
  private static final int MOST_FAULTS = 5;

  /** How long a report on a pending job waits for the other votes. */
  private static final Duration FOR_OTHER_VOTES = Duration.ofSeconds(20);

  /**
   * A job that has ended is checked unless it is this far past its deadline, as are most that a
   * node meets when it runs old blocks.
   */
  private static final Duration CHECKED_FOR = Duration.ofDays(1);

  /** How often a job is looked at that only waits for late votes. */
  private static final Duration FOR_LATE_VOTES = Duration.ofSeconds(2);

  /** What this node has done about one job. */
  private static final class Progress {
    final long inputHeight;
    final Set<PublicKey> reported = new HashSet<>();
    Optional<JobOutcome> outcome = Optional.empty();
    Optional<ByteString> readProof = Optional.empty();
    boolean reportedQuorum;
    int faults;
    Deadline rested;
    Deadline nextLook;
    @Nullable Deadline reportDue;

    /** While a task is at work on the job, what abandons that. */
    @Nullable CompletableFuture<Boolean> busy;

    Progress(long inputHeight, Deadline now) {
      this.inputHeight = inputHeight;
      this.rested = now;
      this.nextLook = now;
    }
  }

  /** The last job that has been noticed, and the lowest height that those up to it need. */
  private record Hold(long noticed, long height) {}

  private final Claims claims;
  private final Drill drill;
  private final JobRunner runner;
  private final Supplier<Monitor> monitor;
  private final Environment environment;
  private final JobVoter voter;
  private final JobCursor cursor;
  private final JobSlots slots = new JobSlots();
  private final NavigableMap<Long, Progress> watched = new TreeMap<>();
  private final AtomicBoolean lookDue = new AtomicBoolean();
  private volatile Hold hold;
  private long done;
  private boolean closed;

  /** Takes what signs and sends a command of this node's. */
  public JobService(
      Claims claims,
      Drill drill,
      JobRunner runner,
      Supplier<Monitor> monitor,
      Consumer<Command> sender,
      Environment environment) {
    this.claims = claims;
    this.drill = drill;
    this.runner = runner;
    this.monitor = monitor;
    this.environment = environment;
    this.voter = new JobVoter(claims.key(), sender, environment.scheduler());
    MonitorSettings settings = monitor.get().settings();
    this.cursor = new JobCursor(settings.folder().resolve("jobs.json"), settings.trust().chainId());
    this.done = cursor.read();
    this.hold = new Hold(done, Long.MAX_VALUE);
  }

  /**
   * Returns the lowest height that must not be pruned, given the newest state. It takes no lock,
   * since a block waits for it.
   */
  public long neededFrom(Trie state) {
    Hold known = hold;
    return Math.min(
        known.height(),
        after(known.noticed(), state)
            .findFirst()
            .map(JobDefinition::inputHeight)
            .orElse(Long.MAX_VALUE));
  }

  /**
   * Returns whether the caller should have {@link #look} run. Until that begins, nobody else need.
   */
  public boolean wake() {
    return lookDue.compareAndSet(false, true);
  }

  /** Begins whatever the newest state calls for. It never waits. */
  public synchronized void look() {
    lookDue.set(false);
    Trie state = claims.store().newest().map(Store.Version::state).orElse(null);
    if (closed || state == null || neededFrom(state) == Long.MAX_VALUE) {
      return;
    }
    after(hold.noticed(), state)
        .forEach(
            job ->
                watched.put(
                    job.number(),
                    new Progress(job.inputHeight(), environment.deadline(Duration.ZERO))));
    long noticed = Math.max(hold.noticed(), watched.lastKey());
    List<JobRecord> waiting = review(state);
    for (Optional<JobRecord> next = slots.take(waiting);
        next.isPresent();
        next = slots.take(waiting)) {
      waiting.remove(next.get());
      run(
          next.get().definition(),
          Blobs.read(state, SystemKeys.jobCall(next.get().definition().number())));
    }
    hold =
        new Hold(
            noticed,
            watched.isEmpty() ? Long.MAX_VALUE : watched.firstEntry().getValue().inputHeight);
    long through = watched.isEmpty() ? noticed : watched.firstKey() - 1;
    if (through > done) {
      cursor.write(through);
      done = through;
    }
  }

  private static Stream<JobDefinition> after(long number, Trie state) {
    return StreamSupport.stream(
            state
                .scan(new Range(SystemKeys.job(number + 1), SystemKeys.job(Long.MAX_VALUE)))
                .spliterator(),
            false)
        .map(leaf -> JobRecord.read(leaf).definition());
  }

  /** Drops the jobs that are finished, advances the others, and returns those that need a run. */
  private List<JobRecord> review(Trie state) {
    ValidatorSet validators = Roster.of(state).set();
    // A read proof may take a fifth of the heap, so there is one at a time.
    boolean recording =
        watched.values().stream()
            .anyMatch(
                job -> job.outcome.isPresent() && (job.busy != null || job.readProof.isPresent()));
    List<JobRecord> waiting = new ArrayList<>();
    for (long number :
        watched.entrySet().stream()
            .filter(job -> job.getValue().nextLook.hasPassed())
            .map(Map.Entry::getKey)
            .toList()) {
      Progress progress = requireNonNull(watched.get(number));
      Optional<JobView> open =
          JobView.in(state, number, validators).filter(view -> !isFinished(view, progress));
      if (open.isEmpty()) {
        Optional.ofNullable(progress.busy).ifPresent(task -> task.complete(true));
        watched.remove(number);
        voter.forget(number);
      } else if (advance(open.get(), progress) && !(recording && progress.outcome.isPresent())) {
        recording |= progress.outcome.isPresent();
        waiting.add(open.get().record());
      }
    }
    return waiting;
  }

  /**
   * A job whose outcome contradicts this node is never finished, since a recovery will need the
   * heights that it holds.
   */
  private boolean isFinished(JobView view, Progress progress) {
    JobRecord record = view.record();
    Optional<JobOutcome.Summary> own =
        progress.outcome.map(JobOutcome::summary).or(() -> view.voteOf(claims.key().publicKey()));
    if (record.isPending() || own.filter(view::contradicts).isPresent()) {
      return false;
    } else if (!view.job().chainId().equals(cursor.chainId())) {
      return true;
    } else if (progress.faults >= MOST_FAULTS) {
      LOG.warn("This node gives up job {}, and has not checked every vote on it.", view.job().id());
      return true;
    } else if (record.endedHeight() <= claims.store().oldestHeight().orElse(0)) {
      // It ended before this node joined.
      return true;
    } else if (own.isEmpty()) {
      return record.outcome().isEmpty()
          || (progress.busy == null
              && environment.now().isAfter(view.job().deadline().plus(CHECKED_FOR)));
    }
    return progress.reported.containsAll(view.dissenters(own.get()))
        && (view.haveAllVoted() || !record.takesVotes(environment.now()));
  }

  /** Sends and reports what it can, and returns whether the job needs a run. */
  private boolean advance(JobView view, Progress progress) {
    voter.look(view, progress.outcome, isOverdue(view), environment.now());
    if (progress.busy != null || !progress.rested.hasPassed()) {
      return false;
    } else if (progress.outcome.isEmpty()) {
      return !view.record().isPending() || !isOverdue(view);
    } else if (!isReportDue(view, progress, progress.outcome.get().summary())) {
      progress.readProof = Optional.empty();
      progress.nextLook =
          environment.deadline(view.record().isPending() ? Duration.ZERO : FOR_LATE_VOTES);
      return false;
    }
    progress.readProof.ifPresent(
        readProof -> report(view, progress, progress.outcome.orElseThrow(), readProof));
    return progress.readProof.isEmpty();
  }

  private boolean isReportDue(JobView view, Progress progress, JobOutcome.Summary own) {
    if (progress.reported.containsAll(view.dissenters(own))
        && (progress.reportedQuorum || !view.contradicts(own))) {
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

  /**
   * A job whose outcome is known runs again to make a read proof, which takes far more memory than
   * a run alone.
   */
  private void run(JobDefinition job, Bytes call) {
    Progress progress = requireNonNull(watched.get(job.number()));
    boolean recorded = progress.outcome.isPresent();
    begin(
        job,
        progress,
        () -> slots.release(job.signer()),
        abandoned -> {
          JobRunner.Result result =
              runner.run(
                  new JobRunner.Order(
                      job, call, recorded, ranges -> input(job, ranges), abandoned));
          LOG.info(
              "Ran job {}, of {}, with {} fuel.",
              job.id(),
              job.function().name(),
              result.outcome().fuel());
          return () -> {
            progress.outcome = Optional.of(drill.after(job, result.outcome()));
            progress.readProof = Optional.of(result.readProof()).filter(unused -> recorded);
          };
        });
  }

  private void report(JobView view, Progress progress, JobOutcome own, ByteString readProof) {
    JobDefinition job = view.job();
    boolean contradicted = view.contradicts(own.summary());
    begin(
        job,
        progress,
        () -> {},
        abandoned -> {
          monitor
              .get()
              .reportJob(
                  view.disputedHeight(),
                  job.number(),
                  Stream.concat(view.cast(), Stream.of(voter.vote(job, own))).toList(),
                  readProof);
          LOG.warn(
              "{} signed another outcome of job {} than this node computed.",
              contradicted ? "DISAGREEMENT WITH CLUSTER QUORUM! A quorum" : "A validator",
              job.id());
          return () -> {
            progress.reported.addAll(view.dissenters(own.summary()));
            progress.reportedQuorum = contradicted;
            progress.readProof = Optional.empty();
          };
        });
  }

  /**
   * A node that joined by state sync lacks the input of the jobs that were pending then. Its peers
   * still hold that.
   */
  private QueryWire.Proof input(JobDefinition job, Ranges ranges) {
    return claims
        .store()
        .toScan(job.inputHeight())
        .map(state -> Recorder.prove(state, ranges, true, Limits.PAGE_LEAVES))
        .orElseGet(() -> monitor.get().fetch(job.inputHeight(), job.inputRoot(), ranges));
  }

  /**
   * Does slow work beside the caller. It gives what to note of it, which is then done under the
   * lock, as is the last step.
   */
  private void begin(
      JobDefinition job,
      Progress progress,
      Runnable lastStep,
      Function<CompletableFuture<Boolean>, Runnable> work) {
    CompletableFuture<Boolean> abandoned = new CompletableFuture<>();
    progress.busy = abandoned;
    environment
        .scheduler()
        .execute(
            () -> {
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

  private void noteFault(
      JobDefinition job, Progress progress, RuntimeException fault, boolean abandoned) {
    progress.rested = environment.deadline(AFTER_FAULT.multipliedBy(++progress.faults));
    if (!abandoned && !closed) {
      LOG.warn(
          "Job {} met a fault of this node, and will be tried again. {}",
          job.id(),
          requireNonNullElse(fault.getMessage(), fault.toString()));
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    runner.close();
  }
}
