package io.quorate.proxy.chain;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.UnreachableException;
import io.quorate.client.VerificationFailedException;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a client from the headers that a verdict rules out. It takes verdicts from the profile and
 * from the Judge, and checks each.
 */
final class VerdictTracker {
  private static final Logger LOG = LoggerFactory.getLogger(VerdictTracker.class);

  /** A Judge that hangs must not hold up every command for long. */
  private static final Duration JUDGE_PATIENCE = Duration.ofSeconds(3);

  private static final long HIGHEST = 999_999_999_999_999_999L;

  private final Path profileFile;
  private final ClientSettings settings;
  private final LightClient light;
  private final AtomicLong firstFalse;
  private final Set<String> examined = ConcurrentHashMap.newKeySet();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private volatile Profile stored;
  private volatile List<Object> storedVersion = List.of();

  VerdictTracker(Path profileFile, ClientSettings settings, LightClient light) {
    this.profileFile = profileFile;
    this.settings = settings;
    this.light = light;
    this.stored = light.profile();
    this.firstFalse =
        new AtomicLong(settings.safeguards().orElse(stored.safeguards()).firstFalseHeader());
  }

  long firstFalseHeader() {
    followProfile();
    return firstFalse.get();
  }

  Optional<NodeAddress> judge() {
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

  JudgeClient connect(NodeAddress address) {
    return new JudgeClient(
        address,
        settings.safeguards().judge() != null ? settings.timeout() : JUDGE_PATIENCE,
        light.profile().credentials().orElse(stored.credentials()),
        settings.environment());
  }

  /**
   * Fetches and checks the Judge's new verdicts. One that was named for this connection must
   * answer; the profile's may be absent.
   */
  void consultJudge(boolean first) {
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
  void check(VerifiedHeader header) {
    if (header.height() >= firstFalseHeader()) {
      throw new VerificationException(Rule.NOT_CONVICTED, "%s", reason());
    }
  }

  /** Refuses at once what would need this header, without asking a node. */
  void checkTrue(long header) {
    if (header >= firstFalseHeader()) {
      throw new VerificationFailedException(Rule.NOT_CONVICTED, reason());
    }
  }

  private String reason() {
    return "A verified verdict shows that this chain is false from height "
        + (firstFalse.get() - 1)
        + " on. Earlier heights can be read with --height. Once the operators have recovered, run"
        + " 'quorate trust --genesis FILE' with their new one, and restart any program that uses"
        + " the profile. A local cluster recovers with 'quorate cluster repair'.";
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
      if (found.has("job")) {
        LOG.warn(
            "The Judge says that a quorum signed a job's wrong outcome. Checking that takes as long"
                + " as the job did.");
      }
      try {
        obey(client.verdict(found).verify(trust), settings.safeguards().judge() == null);
      } catch (VerificationException | InputException e) {
        warnOnce(
            "The Judge gave a verdict that does not verify, and is ignored. " + e.getMessage());
      }
      examined.add(version);
    }
  }

  /** Takes a checked verdict, and whether the profile is to remember it. */
  void obey(Verdict verdict, boolean lasting) {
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

  private void warnOnce(String warning) {
    if (warned.add(warning)) {
      LOG.warn("{}", warning);
    }
  }
}
