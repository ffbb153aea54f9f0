package io.quorate.proxy.chain;

import io.quorate.client.QuorateException;
import io.quorate.client.UnreachableException;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Permits;
import io.quorate.proxy.runtime.Scheduler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares each header with those of the witnesses, which are nodes that the user named for that.
 * Two signed headers for one height prove a fork.
 */
final class ForkDetector implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ForkDetector.class);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** A witness that is silent or lies proves nothing, and is left alone for this long. */
  private static final Duration REST = Duration.ofSeconds(30);

  private final NodePool witnesses;
  private final LightClient light;
  private final VerdictTracker verdicts;
  private final Path profileFile;
  private final Scheduler scheduler;
  private final Permits lock;
  private final Map<NodeAddress, Deadline> resting = new HashMap<>();
  private @Nullable Hash compared;

  ForkDetector(
      List<NodeAddress> witnesses,
      LightClient light,
      VerdictTracker verdicts,
      Path profileFile,
      Environment environment) {
    this.witnesses = new NodePool(witnesses, PATIENCE, light.profile().credentials(), environment);
    this.light = light;
    this.verdicts = verdicts;
    this.profileFile = profileFile;
    this.scheduler = environment.scheduler();
    this.lock = new Permits(scheduler, 1);
  }

  /** If a witness has another header, this gives the verdict on that fork to the tracker. */
  void check(EngineRpc node, VerifiedHeader header) {
    lock.holding(
        () ->
            header.hash().equals(compared)
                || header.height() >= verdicts.firstFalseHeader()
                || witnessesAgree(node, header));
  }

  private boolean witnessesAgree(EngineRpc node, VerifiedHeader header) {
    resting.values().removeIf(Deadline::hasPassed);
    for (NodeAddress address :
        witnesses.addresses().stream().filter(witness -> !resting.containsKey(witness)).toList()) {
      try {
        VerifiedHeader theirs =
            witnesses.askOnly(
                address, witness -> light.authenticate(witness, witness.header(header.height())));
        if (!theirs.hash().equals(header.hash())) {
          report(node, header, witnesses.rpc(address, witnesses.newDeadline()), theirs);
          return false;
        }
      } catch (QuorateException e) {
        resting.put(address, scheduler.deadline(REST));
        LOG.warn("A witness did not confirm header {}. {}", header.height(), e.getMessage());
      }
    }
    compared = header.hash();
    return true;
  }

  private void report(
      EngineRpc node, VerifiedHeader header, EngineRpc witness, VerifiedHeader theirs) {
    // Either side may now fall silent, so the two headers are heeded before more is asked.
    var evidence =
        DisputeWire.Evidence.newBuilder().setBlock(theirs.encode()).setRival(header.encode());
    Trust trust = light.profile().trust();
    verdicts.obey(Verdict.reach(trust, evidence.build(), nobody -> false), true);
    for (EngineRpc source : List.of(node, witness)) {
      try {
        evidence.clearHandovers().addAllHandovers(light.handoversBefore(source, header.height()));
        evidence.setReadProof(EvidenceParts.roster(source, theirs));
        break;
      } catch (RuntimeException e) {
        LOG.debug(
            "No names for the fork's verdict: {}", NodeProblem.of(source.address(), e).reason());
      }
    }
    VerdictFile file = VerdictFile.of(Verdict.reach(trust, evidence.build(), nobody -> false));
    Path saved =
        profileFile.resolveSibling(
            "fork-" + file.digest().toString().substring(0, 12) + ".verdict");
    try {
      Disk.write(saved, file::writeTo);
      LOG.warn(
          "{} and {} have different signed headers for height {}. The verdict is in {}.",
          node.address(),
          witness.address(),
          header.height(),
          saved);
      verdicts
          .judge()
          .ifPresent(
              address -> {
                try (JudgeClient client = verdicts.connect(address)) {
                  client.submit(file.evidence());
                }
              });
    } catch (InputException | UnreachableException | JudgeClient.Refusal e) {
      LOG.warn(
          "The fork is not reported. 'quorate judge submit' can send its verdict later. {}",
          e.getMessage());
    }
  }

  @Override
  public void close() {
    witnesses.close();
  }
}
