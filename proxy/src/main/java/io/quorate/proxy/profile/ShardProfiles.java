package io.quorate.proxy.profile;

import io.quorate.protocol.Limits;
import io.quorate.protocol.light.Shard;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The profiles of a tree's shards. They lie in a folder beside the profile that the user made, of
 * any one of them.
 */
public record ShardProfiles(Path profileFile) {
  public Path folder() {
    return profileFile.resolveSibling(
        String.valueOf(profileFile.getFileName()).replaceFirst("\\.json$", "") + ".shards");
  }

  /**
   * Returns them in order, or none if they are not known or are of another tree than the profile
   * now is.
   */
  public List<Path> files() {
    String own = Profile.read(profileFile).trust().chainId();
    int number = Shard.numberOf(own);
    return number == 0
            || !Files.exists(file(number))
            || !Profile.read(file(number)).trust().chainId().equals(own)
        ? List.of()
        : IntStream.rangeClosed(1, Limits.SHARDS)
            .mapToObj(shard -> shard == number ? profileFile : file(shard))
            .takeWhile(Files::exists)
            .toList();
  }

  /**
   * Takes a list that the user supplied or a trusted shard proved. What is known of a chain stays,
   * and its addresses come first.
   */
  public void write(List<Shard> shards, Instant now) {
    if (shards.isEmpty()) {
      return;
    }
    Profile own = Profile.read(profileFile);
    int number = Shard.numberOf(own.trust().chainId());
    for (Shard shard : shards) {
      Path file = file(shard.number());
      Profile known =
          Optional.of(file)
              .filter(Files::exists)
              .map(Profile::read)
              .filter(old -> old.trust().chainId().equals(shard.chainId()))
              .orElseGet(
                  () ->
                      Profile.fresh(shard.trust(), now)
                          .withTrustingPeriod(own.trustingPeriod())
                          .reaching(List.of(), own.credentials()));
      if (shard.number() != number) {
        writeIfNew(
            file,
            known
                .reaching(
                    Stream.concat(known.nodes().stream(), NodeAddress.parse(shard.nodes()).stream())
                        .distinct()
                        .toList())
                .judgedBy(own.safeguards().judge()));
      }
    }
    IntStream.rangeClosed(shards.size() + 1, Limits.SHARDS)
        .mapToObj(this::file)
        .forEach(Disk::delete);
    // This comes last, and says whose the others are.
    if (files().isEmpty()) {
      Profile.fresh(own.trust(), now).write(file(number));
    }
  }

  /** Gives every shard's profile this Judge, or none. */
  public void setJudge(@Nullable NodeAddress judge) {
    files()
        .forEach(
            file ->
                Profile.update(
                    file,
                    profile ->
                        profile.with(
                            new Safeguards(
                                judge,
                                profile.safeguards().witnesses(),
                                profile.safeguards().firstFalseHeader()))));
  }

  /** So a read-only home serves for as long as nothing changes. */
  private static void writeIfNew(Path file, Profile profile) {
    if (!Files.exists(file) || !Profile.read(file).equals(profile)) {
      profile.write(file);
    }
  }

  /** Vouches again for every shard's validators. */
  public void renew(Instant now) {
    files().forEach(file -> Profile.update(file, profile -> profile.renewed(now)));
  }

  public Path file(int shard) {
    return folder().resolve(shard + ".json");
  }
}
