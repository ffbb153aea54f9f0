package io.quorate.evidence.verdict;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.protobuf.ByteString;
import io.quorate.machine.JobRun;
import io.quorate.machine.wasm.CodeCache;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Blobs;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.JobVote;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.QueryWire;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the evidence proves of the votes on a job. It counts no heads: only running the job on its
 * read proof tells right from wrong.
 */
final class JobDispute {
  /**
   * A run may take an hour, and the Judge meets the same one in every node's report, and again
   * whenever it joins two.
   */
  private static final Cache<List<Hash>, JobOutcome.Summary> RUNS =
      Caffeine.newBuilder().maximumSize(100).executor(Runnable::run).build();

  /** The right outcome, with just the part of the read proof that the run read. */
  private record Rerun(JobOutcome.Summary outcome, ByteString readProof) {}

  private final VerifiedHeader next;
  private final JobRecord job;
  private final Roster roster;
  private final QueryWire.Proof state;
  private final ByteString readProof;
  private final Optional<JobOutcome.Summary> right;
  private final List<JobVote> votes;

  private JobDispute(
      VerifiedHeader next, Trie shown, DisputeWire.Evidence given, Predicate<PublicKey> observers) {
    Recorder read = new Recorder();
    Trie after = shown.observedBy(read);
    this.next = next;
    this.job = JobRecord.in(after, given.getJob().getNumber()).orElseThrow();
    this.roster = Roster.of(after);
    JobRun run =
        new JobRun(
            job.definition(),
            job.definition().call(Blobs.read(after, SystemKeys.jobCall(job.definition().number()))),
            CodeCache.NONE);
    this.state = read.proofOf(shown);
    List<JobVote> signed =
        signed(given.getJob(), observers.or(key -> shown.find(SystemKeys.validator(key)) != null));
    // Unless two words differ, there is no need to run it.
    Optional<Rerun> rerun =
        stated(signed).count() > 1
            ? CheckedEvidence.attempt(() -> rerun(run, given.getJobReadProof()))
            : Optional.empty();
    this.right = rerun.map(Rerun::outcome);
    this.readProof = rerun.map(Rerun::readProof).orElse(ByteString.EMPTY);
    Set<List<Object>> seen = new HashSet<>();
    this.votes =
        signed.stream()
            .filter(vote -> seen.add(List.of(vote.signer(), isWrong(vote.outcome()))))
            .toList();
  }

  /** Returns nothing unless the evidence shows a job under a header that follows its block. */
  static Optional<JobDispute> of(
      CheckedEvidence checked, DisputeWire.Evidence given, Predicate<PublicKey> observers) {
    return Optional.of(given)
        .filter(DisputeWire.Evidence::hasJob)
        .flatMap(
            evidence -> CheckedEvidence.attempt(() -> ShownTrie.read(evidence.getJob().getState())))
        .flatMap(
            shown ->
                checked.next().stream()
                    .filter(header -> header.appHash().equals(shown.hash()))
                    .findFirst()
                    .flatMap(
                        header ->
                            CheckedEvidence.attempt(
                                () -> new JobDispute(header, shown, given, observers))));
  }

  JobDefinition definition() {
    return job.definition();
  }

  Roster roster() {
    return roster;
  }

  Optional<JobOutcome.Summary> right() {
    return right;
  }

  List<JobOutcome.Summary> wrong() {
    return stated(votes).filter(this::isWrong).toList();
  }

  List<PublicKey> voters(JobOutcome.Summary outcome) {
    return votes.stream()
        .filter(vote -> vote.outcome().equals(outcome))
        .map(JobVote::signer)
        .toList();
  }

  List<PublicKey> convicted() {
    return wrong().stream().flatMap(outcome -> voters(outcome).stream()).toList();
  }

  /**
   * The chain is false only from the block that gave the job a wrong outcome, so the evidence must
   * be about that one.
   */
  VerdictKind kind() {
    if (job.endedHeight() == next.stateHeight()
        && job.outcome().filter(this::isWrong).isPresent()) {
      return VerdictKind.FAULTY_QUORUM;
    }
    return convicted().isEmpty() ? VerdictKind.UNDECIDED : VerdictKind.WRONG_JOB_VOTE;
  }

  /** Adds the parts of the evidence that counted. */
  void addTo(DisputeWire.Evidence.Builder evidence) {
    evidence
        .addNext(next.encode())
        .setJobReadProof(readProof)
        .setJob(
            DisputeWire.JobEvidence.newBuilder()
                .setNumber(definition().number())
                .setState(state)
                .addAllVotes(votes.stream().map(JobVote::encode).toList()));
  }

  private List<JobVote> signed(DisputeWire.JobEvidence given, Predicate<PublicKey> heard) {
    Hash digest = definition().digest();
    return given.getVotesList().stream()
        .limit(4L * Limits.VALIDATORS)
        .distinct()
        .flatMap(wire -> CheckedEvidence.attempt(() -> JobVote.decode(wire)).stream())
        .filter(
            vote ->
                vote.definition().equals(digest) && heard.test(vote.signer()) && vote.isSigned())
        .toList();
  }

  private static Rerun rerun(JobRun run, ByteString readProof) {
    JobOutcome.Summary known = RUNS.getIfPresent(keyOf(run, readProof));
    if (known != null) {
      return new Rerun(known, readProof);
    }
    JobRun.Recorded ran =
        run.recordedOn(
            ShownTrie.read(
                Messages.parse(QueryWire.Proof.parser(), Bytes.of(readProof), "read proof")));
    Rerun rerun = new Rerun(ran.outcome().summary(), ran.readProof().toByteString());
    RUNS.put(keyOf(run, rerun.readProof()), rerun.outcome());
    return rerun;
  }

  private static List<Hash> keyOf(JobRun run, ByteString readProof) {
    return List.of(run.job().digest(), Hash.of(Bytes.of(readProof)));
  }

  private Stream<JobOutcome.Summary> stated(List<JobVote> given) {
    return Stream.concat(job.outcome().stream(), given.stream().map(JobVote::outcome)).distinct();
  }

  private boolean isWrong(JobOutcome.Summary outcome) {
    return right.filter(known -> !known.equals(outcome)).isPresent();
  }
}
