package io.quorate.proxy.chain;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.QuorateException;
import io.quorate.client.UnreachableException;
import io.quorate.client.VerificationFailedException;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.runtime.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a client from a chain's false headers: those that a verdict names, and those that a witness
 * shows to be forked.
 */
public final class VerdictGuard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(VerdictGuard.class);
  private static final Duration WITNESS_PATIENCE = Duration.ofSeconds(2);

  /** A Judge that hangs must not hold up every command for long. */
  private static final Duration JUDGE_PATIENCE = Duration.ofSeconds(3);

  private static final long HIGHEST = 999_999_999_999_999_999L;

  private final Path profileFile;
  private final ClientSettings settings;
  private final LightClient light;
  private final Optional<NodePool> witnesses;
  private final AtomicLong firstFalse;
  private final Set<String> examined = ConcurrentHashMap.newKeySet();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private final Map<NodeAddress, Deadline> resting = new HashMap<>();
  private @Nullable Hash compared;
  private volatile Profile stored;
  private volatile List<Object> storedVersion = List.of();

  public VerdictGuard(Path profileFile, ClientSettings settings, LightClient light) {
    this.profileFile = profileFile;
    this.settings = settings;
    this.light = light;
    this.stored = light.profile();
    Safeguards safeguards = settings.safeguards().orElse(stored.safeguards());
    this.witnesses =
        Optional.of(safeguards.witnesses())
            .filter(all -> !all.isEmpty())
            .map(all -> new NodePool(all, WITNESS_PATIENCE, light.profile().credentials()));
    this.firstFalse = new AtomicLong(safeguards.firstFalseHeader());
  }

  public long firstFalseHeader() {
    followProfile();
    return firstFalse.get();
  }

  public Optional<NodeAddress> judge() {
    followProfile();
    return Optional.ofNullable(
        settings
            .safeguards()
            .orElse(stored.safeguards())
            .orElse(light.profile().safeguards())
            .judge());
  }

  /** Takes up a verdict or a Judge that another process has put into the profile since. */
  private void followProfile() {
    try {
      List<Object> version = Disk.version(profileFile);
      if (!version.isEmpty() && !version.equals(storedVersion)) {
        Profile now = Profile.read(profileFile);
        if (now.trust().chainId().equals(light.profile().trust().chainId())) {
          stored = now;
          firstFalse.accumulateAndGet(now.safeguards().firstFalseHeader(), Math::min);
        }
        storedVersion = version;
      }
    } catch (InputException e) {
      warnOnce("A verdict that the profile gets from now on will be missed. " + e.getMessage());
    }
  }

  private JudgeClient connect(NodeAddress address) {
    return new JudgeClient(
        address,
        settings.safeguards().judge() != null ? settings.timeout() : JUDGE_PATIENCE,
        light.profile().credentials().orElse(stored.credentials()));
  }

  /**
   * Fetches and checks the Judge's new verdicts. One that was named for this connection must
   * answer; the profile's may be absent.
   */
  public void consultJudge(boolean first) {
    try (JudgeClient client = judge().map(this::connect).orElse(null)) {
      if (client != null) {
        consult(client);
      }
    } catch (UnreachableException | JudgeClient.Refusal e) {
      if (first && settings.safeguards().judge() != null) {
        throw new UnreachableException(String.valueOf(e.getMessage()));
      }
      warnOnce("Going on without the Judge's verdicts. " + e.getMessage());
    }
  }

  /** Throws unless the header may be believed. */
  public void check(EngineRpc node, VerifiedHeader header) {
    witnesses.ifPresent(nodes -> compare(nodes, node, header));
    if (header.height() >= firstFalseHeader()) {
      throw new VerificationException(Rule.NOT_CONVICTED, "%s", reason());
    }
  }

  /** Refuses at once what would need this header, without asking a node. */
  public void checkTrue(long header) {
    if (header >= firstFalseHeader()) {
      throw new VerificationFailedException(Rule.NOT_CONVICTED, reason());
    }
  }

  private String reason() {
    return "A verified verdict shows that this chain is false from height "
        + (firstFalse.get() - 1)
        + " on. Earlier heights can be read with --height. Once the operators have recovered, trust"
        + " their new genesis file.";
  }

  private void consult(JudgeClient client) {
    Trust trust = light.profile().trust();
    for (VerdictKind kind : List.of(VerdictKind.FAULTY_QUORUM, VerdictKind.FORK)) {
      // Made-up cases at great heights may fill a page, so it is asked for again below each
      // verdict.
      long below;
      do {
        below = Math.min(firstFalse.get(), HIGHEST);
        client
            .page(
                Map.of(
                    "chain", trust.chainId(), "kind", kind.label(), "below", Long.toString(below)))
            .stream()
            .sorted(Comparator.comparingLong(found -> found.path("height").asLong()))
            .forEach(found -> examine(client, found, trust));
      } while (firstFalse.get() < below);
    }
  }

  private void examine(JudgeClient client, JsonNode found, Trust trust) {
    String version = found.path("id") + " " + found.path("updatedAt");
    if (found.path("height").asLong() < firstFalse.get() && !examined.contains(version)) {
      try {
        obey(client.verdict(found).verify(trust), settings.safeguards().judge() == null);
      } catch (VerificationException | InputException e) {
        warnOnce(
            "The Judge gave a verdict that does not verify, and is ignored. " + e.getMessage());
      }
      examined.add(version);
    }
  }

  private void obey(Verdict verdict, boolean lasting) {
    long header = verdict.firstFalseHeader();
    if (header < firstFalse.getAndAccumulate(header, Math::min) && lasting) {
      try {
        Profile learned = light.profile().with(Safeguards.NONE.falseFrom(header));
        Profile.update(profileFile, stored -> stored.merged(learned));
      } catch (InputException e) {
        warnOnce("The profile will not remember the verdict. " + e.getMessage());
      }
    }
  }

  /** A witness that is silent or lies proves nothing, and is left alone for a while. */
  private synchronized void compare(NodePool nodes, EngineRpc node, VerifiedHeader header) {
    if (header.hash().equals(compared) || header.height() >= firstFalse.get()) {
      return;
    }
    for (NodeAddress address : nodes.addresses()) {
      if (!resting.containsKey(address) || resting.get(address).hasPassed()) {
        try {
          VerifiedHeader theirs =
              nodes.askOnly(
                  address, witness -> light.authenticate(witness, witness.header(header.height())));
          if (!theirs.hash().equals(header.hash())) {
            reportFork(node, header, nodes.rpc(address, nodes.newDeadline()), theirs);
            return;
          }
        } catch (QuorateException e) {
          resting.put(address, Deadline.in(Duration.ofSeconds(30)));
          LOG.warn("A witness did not confirm header {}. {}", header.height(), e.getMessage());
        }
      }
    }
    compared = header.hash();
  }

  private void reportFork(
      EngineRpc node, VerifiedHeader header, EngineRpc witness, VerifiedHeader theirs) {
    // Either side may now fall silent, so the two headers are heeded before more is asked.
    var evidence =
        DisputeWire.Evidence.newBuilder().setBlock(theirs.encode()).setRival(header.encode());
    Trust trust = light.profile().trust();
    obey(Verdict.reach(trust, evidence.build(), nobody -> false), true);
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
      judge()
          .ifPresent(
              address -> {
                try (JudgeClient client = connect(address)) {
                  client.submit(file.evidence());
                }
              });
    } catch (InputException | UnreachableException | JudgeClient.Refusal e) {
      LOG.warn(
          "The fork is not reported. 'quorate judge submit' can send its verdict later. {}",
          e.getMessage());
    }
  }

  private void warnOnce(String warning) {
    if (warned.add(warning)) {
      LOG.warn("{}", warning);
    }
  }

  @Override
  public void close() {

    witnesses.ifPresent(NodePool::close);
  }
}
