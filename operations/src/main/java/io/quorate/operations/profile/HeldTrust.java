package io.quorate.operations.profile;

import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.operations.host.Host;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.profile.VerdictFiles;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a user trusts of any chain: a genesis that they name, or else one of their profiles.
 *
 * @param home asked for only if it is needed, as an outsider's check needs none
 * @param verdicts files that may rule a chain out, beside what the profiles and their Judges hold
 */
public record HeldTrust(
    Supplier<Home> home,
    @Nullable Path genesis,
    Optional<String> profile,
    List<Path> verdicts,
    Host host) {
  /** A verdict that any of the user's profiles holds counts, whichever root is trusted. */
  public Receipts.Anchor anchor(String chainId) {
    Trust trust = root(chainId);
    long firstFalse = VerdictFiles.firstFalseHeader(verdicts, trust);
    Set<NodeAddress> asked = new HashSet<>();
    for (Path file : profilesOf(chainId)) {
      Profile known = Profile.read(file);
      NodeAddress judge = known.safeguards().judge();
      firstFalse =
          Math.min(
              firstFalse,
              genesis == null && judge != null && asked.add(judge)
                  ? ChainClient.firstFalseHeader(file, known, host.environment())
                  : known.safeguards().firstFalseHeader());
    }
    return new Receipts.Anchor(trust, genesis != null || trust.firstHeight() == 1, firstFalse);
  }

  /** Reaches a verdict again, and throws unless it is the one stated. */
  public Verdict verify(VerdictFile stated) {
    Verdict checked = stated.verify(root(stated.chainId()));
    if (genesis != null) {
      checked.checkNames(GenesisFile.roster(genesis));
    }
    return checked;
  }

  private Trust root(String chainId) {
    if (genesis != null) {
      return GenesisFile.trust(genesis, chainId);
    }
    return profile
        .map(name -> fileOf(name, chainId))
        .or(() -> profilesOf(chainId).stream().findFirst())
        .map(found -> Profile.read(found).trust())
        .orElseThrow(
            () ->
                new InputException(
                    "None of your profiles trusts the chain %s. Give its genesis file, from a"
                        + " source of your own, with --genesis.",
                    Printable.brief(chainId)));
  }

  /**
   * Returns the files of the profiles of a chain, beginning with the one that reaches back
   * furthest.
   */
  private List<Path> profilesOf(String chainId) {
    return ifReadable(() -> home.get().profileNames().stream())
        .flatMap(
            name ->
                ifReadable(
                    () ->
                        Stream.of(fileOf(name, chainId))
                            .filter(
                                found -> Profile.read(found).trust().chainId().equals(chainId))))
        .sorted(Comparator.comparingLong(found -> Profile.read(found).trust().firstHeight()))
        .toList();
  }

  /**
   * A damaged profile does not stop a check whose root was named, and does not hide the verdicts of
   * the others.
   */
  private <T> Stream<T> ifReadable(Supplier<Stream<T>> reader) {
    try {
      return reader.get().toList().stream();
    } catch (InputException e) {
      if (genesis == null && profile.isEmpty()) {
        throw e;
      }
      host.progress(
          "The verdicts in a profile that cannot be read are left aside. " + e.getMessage());
      return Stream.empty();
    }
  }

  private Path fileOf(String name, String chainId) {
    Path own = home.get().existingProfile(name);
    return new ShardProfiles(own)
        .files().stream()
            .filter(shard -> Profile.read(shard).trust().chainId().equals(chainId))
            .findAny()
            .orElse(own);
  }
}
