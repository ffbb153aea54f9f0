package io.quorate.judge;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.dispute.Suspicion;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which reports are cases, and keeps each case's verdict up to date. */
final class Judge {
  private static final Logger LOG = LoggerFactory.getLogger(Judge.class);

  /** Why a request was refused, with its HTTP status. */
  static final class Dismissal extends RuntimeException {
    final int status;

    Dismissal(int status, String reason) {
      super(reason);
      this.status = status;
    }
  }

  private final Docket docket;
  private final JudgeSettings settings;
  private final InstantSource clock;
  private final Map<String, Trust> chains = new HashMap<>();
  private final Map<String, Roster> founders = new HashMap<>();
  private final Set<String> succeeded = new HashSet<>();
  private final Semaphore jobRuns = new Semaphore(1);

  Judge(Docket docket, JudgeSettings settings, InstantSource clock) {
    this.docket = docket;
    this.settings = settings;
    this.clock = clock;
    for (Path genesis : settings.genesisFiles()) {
      Trust trust = GenesisFile.trust(genesis);
      if (!chains.computeIfAbsent(trust.chainId(), id -> trust).equals(trust)) {
        throw new InputException(
            "Two genesis files give the chain %s different validators.",
            Printable.brief(trust.chainId()));
      }
      founders.put(trust.chainId(), GenesisFile.roster(genesis));
      GenesisFile.succession(genesis).ifPresent(from -> succeeded.add(from.oldChainId()));
    }
    succeeded.forEach(this::closeAll);
  }

  /** Returns the case that the report opened or joined. */
  Case hear(Bytes report) {
    DisputeWire.Evidence evidence = EvidenceCodec.decode(report);
    Trust trust = chains.get(Verdict.chainOf(evidence));
    if (trust == null) {
      throw unknown(Verdict.chainOf(evidence));
    }
    // Its reporters try again while a long job runs, and must not each keep a thread waiting.
    int permits = evidence.hasJob() ? 1 : 0;
    if (!jobRuns.tryAcquire(permits)) {
      throw new Dismissal(503, "The Judge is running a disputed job. Try again later.");
    }
    try {
      Verdict heard =
          reach(trust, evidence.hasJob() ? withKnownReadProof(trust, evidence) : evidence);
      heard.checkNames(requireNonNull(founders.get(trust.chainId())));
      return file(trust, heard, evidence.getAlarmsCount() > 0);
    } finally {
      jobRuns.release(permits);
    }
  }

  /** Notes a client's word against a node. It opens no case, and convicts nobody. */
  void hearSuspicion(Bytes report) {
    Suspicion suspicion = Suspicion.verify(report);
    if (!chains.containsKey(suspicion.chainId())) {
      throw unknown(suspicion.chainId());
    }
    var unused = NodeAddress.parse(suspicion.node());
    docket.suspect(suspicion, now());
  }

  /** Once a job has a case, no other read proof can make the Judge run it again. */
  private DisputeWire.Evidence withKnownReadProof(Trust trust, DisputeWire.Evidence evidence) {
    return docket
        .find(trust.chainId(), CaseMerging.jobTopic(evidence.getJob().getNumber()))
        .map(
            known ->
                evidence.toBuilder()
                    .setJobReadProof(
                        EvidenceCodec.decode(docket.verdict(known.id()).evidence())
                            .getJobReadProof())
                    .build())
        .orElse(evidence);
  }

  private static Dismissal unknown(String chainId) {
    return new Dismissal(
        404, "This Judge was not given the genesis of the chain " + Printable.brief(chainId) + ".");
  }

  @CanIgnoreReturnValue
  private synchronized Case file(Trust trust, Verdict heard, boolean hadAlarms) {
    String topic = CaseMerging.topic(heard);
    Optional<Case> earlier =
        heard.job().isPresent()
            ? docket.find(trust.chainId(), topic)
            : docket.find(trust.chainId(), heard.block().height(), topic);
    if (earlier.isEmpty()) {
      if (!heard.isAlarmed() && heard.convicted().isEmpty() && !heard.kind().endsChain()) {
        throw hadAlarms
            ? new Dismissal(
                403,
                "The report proves no fault, and no validator or listed observer signed its alarm.")
            : new Dismissal(
                JudgeClient.NO_CASE,
                "The report proves no fault, raises no alarm, and belongs to no case.");
      }
      return save(topic, heard, earlier);
    }
    // What is on the docket was admitted once, and stays even if its observer is no longer listed.
    Verdict stored =
        Verdict.reach(
            trust,
            EvidenceCodec.decode(docket.verdict(earlier.get().id()).evidence()),
            anyone -> true);
    CaseMerging.fork(stored, heard).ifPresent(fork -> file(trust, reach(trust, fork), false));
    Verdict joined = Verdict.reach(trust, CaseMerging.join(stored, heard), anyone -> true);
    return joined.evidence().equals(stored.evidence())
        ? earlier.get()
        : save(topic, joined, earlier);
  }

  private Verdict reach(Trust trust, DisputeWire.Evidence evidence) {
    return Verdict.reach(trust, evidence, settings.observers()::contains);
  }

  private Case save(String topic, Verdict verdict, Optional<Case> earlier) {
    String chain = verdict.block().header().getChainId();
    VerdictFile file = VerdictFile.of(verdict);
    // A verdict that its readers would refuse must not replace one that they take.
    EvidenceCodec.decode(file.evidence());
    docket.atomically(
        () -> {
          Case saved =
              docket.save(topic, file, !verdict.isOver() && !succeeded.contains(chain), now());
          if (earlier.map(saved::isNewsAfter).orElse(true)) {
            announce(earlier.isEmpty() ? "opened" : saved.open() ? "updated" : "closed", saved);
          }
        });
    return docket.find(chain, verdict.block().height(), topic).orElseThrow();
  }

  /** Nothing more can be put right on a chain that another has taken over from. */
  private void closeAll(String chain) {
    for (List<Case> open = docket.page(chain, null, "open", 0, Long.MAX_VALUE);
        !open.isEmpty();
        open = docket.page(chain, null, "open", 0, Long.MAX_VALUE)) {
      open.forEach(
          found ->
              docket.atomically(() -> announce("closed", docket.closeCase(found.id(), now()))));
    }
  }

  private void announce(String event, Case changed) {
    LOG.info("{}", changed.headline());
    if (settings.webhook() != null) {
      docket.addAlert(
          Json.object()
              .put("version", 1)
              .put("event", event)
              .put("text", changed.headline())
              .set("case", changed.toJson())
              .toString());
    }
  }

  private Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.MILLIS);
  }
}
