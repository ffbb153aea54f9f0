package io.quorate.monitor;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Attachments;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.JobVote;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.PeriodicTasks;
import io.quorate.proxy.runtime.Scheduler;
import io.quorate.store.Store;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices when a due block does not come or a signed header contradicts this node, and reports it.
 * While blocks come in time, it asks nobody anything.
 */
public final class Monitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
  private static final Duration TICK = Duration.ofMillis(250);

  /** A block is this late before the peers are asked, and they are asked this often. */
  private static final Duration SURVEY_INTERVAL = Duration.ofSeconds(1);

  private static final Duration FETCH_TIME = Duration.ofSeconds(20);
  private static final int PATIENT_TIMEOUTS = 5;

  private final MonitorSettings settings;
  private final Claims claims;
  private final BlockSchedule schedule;
  private final NodePool nodes;

  private final EvidenceCollector reporter;
  private final Outbox outbox;
  private final EngineWatch engineWatch;
  private final Optional<JudgeClient> judge;

  private final Scheduler scheduler;
  private final PeriodicTasks tasks;

  private volatile Optional<Incident> reported;
  private volatile boolean leftBehind;
  private Deadline nextSurvey;
  private String announced = "";

  public Monitor(
      MonitorSettings settings, Claims claims, BlockSchedule schedule, Environment environment) {
    this.scheduler = environment.scheduler();
    this.nextSurvey = scheduler.deadline(Duration.ZERO);
    this.settings = settings;
    this.claims = claims;
    this.schedule = schedule;
    this.reported = Incident.read(settings.folder());
    List<NodeAddress> all =
        Stream.concat(Stream.of(settings.engine()), settings.peers().stream()).toList();
    this.nodes = new NodePool(all, FETCH_TIME, settings.credentials(), environment);

    this.reporter = new EvidenceCollector(claims, nodes, settings.trust());
    this.outbox = new Outbox(settings.folder().resolve("outbox"), scheduler);
    this.judge =
        Optional.ofNullable(settings.judge())
            .map(
                address ->
                    new JudgeClient(address, FETCH_TIME, settings.credentials(), environment));
    this.tasks =
        new PeriodicTasks(
            scheduler, e -> LOG.warn("The monitor failed, and will try again: {}", e.toString()));
    tasks.every(TICK, this::watch);
    this.engineWatch = new EngineWatch(settings, schedule.heartbeat(), this::asking, environment);
    tasks.every(EngineWatch.INTERVAL, this::watchEngine);
    judge.ifPresent(client -> tasks.every(TICK.multipliedBy(2), () -> outbox.deliver(client)));
  }

  public MonitorSettings settings() {
    return settings;
  }

  public Optional<Incident> incident() {
    return reported;
  }

  /** Returns why this node's own engine gives it no blocks, if that is so. */
  public Optional<String> engineTrouble() {
    return engineWatch.trouble();
  }

  public int undelivered() {
    return outbox.size();
  }

  /**
   * Returns the lowest height of an open case that a repair or a recovery will need, by the Judge's
   * word. A case whose convicts are validators no more needs neither.
   */
  public OptionalLong disputedHeight() {
    Optional<Roster> roster = claims.store().newest().map(newest -> Roster.of(newest.state()));
    Set<String> names =
        roster.stream().flatMap(now -> now.set().keys().stream().map(now::nameOf)).collect(toSet());
    return judge.stream()
        .flatMap(
            client ->
                client
                    .cases(Map.of("chain", settings.trust().chainId(), "status", "open"))
                    .stream())
        .filter(
            found ->
                VerdictKind.of(found.path("kind").asText())
                    .filter(
                        kind ->
                            kind.endsChain()
                                || (kind.isRepairable()
                                    && found
                                        .path("convicted")
                                        .valueStream()
                                        .map(JsonNode::asText)
                                        .anyMatch(names::contains)))
                    .isPresent())
        .mapToLong(found -> found.path("height").asLong())
        .min();
  }

  /**
   * Reports votes on a job that differ, as of a block. Throws if the header after that cannot be
   * had yet.
   */
  public void reportJob(long height, long number, List<JobVote> votes, ByteString readProof) {
    outbox.add(reporter.job(height, number, votes, readProof));
  }

  /** Returns a checked page of a state that this node lacks, from a peer that has it. */
  public QueryWire.Proof fetch(long height, Hash root, Ranges ranges) {
    return nodes.ask(
        node -> {
          QueryWire.Proof page = node.prove(OptionalLong.of(height), ranges, true);
          Attachments.checkPage(root, ranges, page);
          return page;
        });
  }

  private void watchEngine() {
    engineWatch.look(
        height(),
        schedule.isRunning() || leftBehind || reported.filter(Incident::isDispute).isPresent());
  }

  private void watch() {
    long height = height();
    if (reported.isPresent() && height > reported.get().height()) {
      clear(reported.get().height());
    }
    if (nextSurvey.hasPassed()
        && schedule
                .overdue()
                .compareTo(Collections.min(List.of(SURVEY_INTERVAL, settings.quorumTimeout())))
            >= 0) {
      nextSurvey = scheduler.deadline(SURVEY_INTERVAL.minus(TICK.dividedBy(2)));
      claims.at(height).ifPresentOrElse(this::examine, this::awaitFirstBlock);
    }
    Long withEvidence = schedule.blocksWithEvidence().peek();
    if (withEvidence != null) {
      for (DisputeWire.Evidence report : reporter.doubleVotes(withEvidence)) {
        LOG.warn(
            "DOUBLE SIGNING! Block {} holds two conflicting votes of one validator.", withEvidence);
        outbox.add(report);
      }
      schedule.blocksWithEvidence().remove();
    }
  }

  /** There is no signed header yet for a report to rest on. */
  private void awaitFirstBlock() {
    EngineRpc engine = asking(settings.engine());
    if (Survey.ask(engine, engine::isFollowing).isEmpty()) {
      schedule.excuse();
    } else if (schedule.overdue().compareTo(patience()) >= 0) {
      announce(
          "NO CLUSTER QUORUM! This node has not seen the chain's first block. Have enough"
              + " validators started on this genesis?");
    }
  }

  private Duration patience() {
    return schedule.heartbeat().plus(settings.quorumTimeout().multipliedBy(PATIENT_TIMEOUTS));
  }

  private void examine(Claim own) {
    Survey survey = survey(own);
    leftBehind = survey.isLeftBehind();
    long height = own.block().height();
    if (survey.isContradicted()) {
      announce(
          "DISAGREEMENT WITH CLUSTER QUORUM! A signed header contradicts this node's block "
              + height
              + ", or what it computed from that.");
    } else if (survey.isLeftBehind()) {
      announce(
          "The chain has gone on, and the peers have pruned the block after "
              + height
              + ". Stop this node, and run 'quorate node reset --sync'.");
      return;
    } else if (isStalled(survey)) {
      announce("NO CLUSTER QUORUM! No block follows block " + height + ".");
    } else {
      return;
    }
    Incident seen =
        new Incident(
            height,
            survey.isContradicted(),
            survey.isOutage() && survey.dissenters().isEmpty(),
            survey.dissenters().stream().map(PublicKey::toString).collect(toSet()));
    Incident known = reported.map(earlier -> earlier.with(seen)).orElse(seen);
    if (!reported.equals(Optional.of(known))) {
      // In this order a crash can repeat a report, which the Judge folds, but cannot lose one.
      outbox.add(reporter.incident(survey));
      known.write(settings.folder());
      reported = Optional.of(known);
      if (judge.isEmpty()) {
        LOG.warn("No Judge is set (--judge), so the report stays in {}.", settings.folder());
      }
    }
  }

  private boolean isStalled(Survey survey) {
    EngineRpc engine = asking(settings.engine());
    if (survey.next().isPresent() || !Survey.ask(engine, engine::isFollowing).orElse(false)) {
      schedule.excuse();
      return false;
    }
    // While a quorum answers and agrees, a slow block or a dead proposer is the likelier cause.
    Duration allowed = survey.couldCommit() ? patience() : settings.quorumTimeout();
    return schedule.overdue().compareTo(allowed) >= 0 && height() == survey.own().block().height();
  }

  private Survey survey(Claim own) {
    // What a block changes in the validators takes effect two headers later.
    long height = own.block().height();
    ValidatorSet signers =
        Roster.of(
                claims
                    .store()
                    .at(height - 1)
                    .or(() -> claims.store().at(height))
                    .orElseThrow()
                    .state())
            .set();
    List<CompletableFuture<Survey.Answer>> answers =
        settings.peers().stream()
            .map(
                peer ->
                    scheduler.async(
                        () ->
                            Survey.Answer.of(asking(peer), settings.trust(), own.block(), signers)))
            .toList();
    return new Survey(own, signers, answers.stream().map(scheduler::join).toList());
  }

  private void clear(long height) {
    claims.at(height).map(reporter::cleared).ifPresent(outbox::add);
    Incident.clear(settings.folder());
    reported = Optional.empty();
    announce("The trouble after block " + height + " is over. This node follows the chain again.");
  }

  private EngineRpc asking(NodeAddress node) {
    return nodes.rpc(
        node,
        scheduler.deadline(Collections.max(List.of(SURVEY_INTERVAL, settings.quorumTimeout()))));
  }

  private long height() {
    return claims.store().newest().map(Store.Version::height).orElse(0L);
  }

  private void announce(String news) {
    if (!news.equals(announced)) {
      LOG.warn("{}", news);
    }
    announced = news;
  }

  @Override
  public void close() {
    tasks.close();
    nodes.close();
    judge.ifPresent(JudgeClient::close);
  }
}
