package io.quorate.proxy.profile;

import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.files.JsonFile;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Reads the verdicts that a user holds as files. */
public final class VerdictFiles {
  private VerdictFiles() {}

  public static VerdictFile read(Path file) {
    return VerdictFile.parse(JsonFile.readEvidence(file, "verdict"));
  }

  /**
   * Checks a verdict on a trusted chain, and returns the first header that it rules out, or {@link
   * Long#MAX_VALUE}.
   */
  public static long firstFalseHeader(Path file, Trust trust) {
    VerdictFile stated = read(file);
    if (!stated.chainId().equals(trust.chainId())) {
      throw new InputException(
          "%s is about the chain %s, but the profile trusts %s.",
          file, Printable.brief(stated.chainId()), Printable.brief(trust.chainId()));
    }
    Verdict checked = stated.verify(trust);
    if (!checked.kind().endsChain()) {
      LoggerFactory.getLogger(VerdictFiles.class)
          .info("The verdict is '{}', so the chain's answers still hold.", checked.kind().label());
    }
    return checked.firstFalseHeader();
  }

  /**
   * As {@link #firstFalseHeader}, for any chain of a tree. A verdict on another of its shards says
   * nothing of this one.
   */
  public static long firstFalseHeader(List<Path> files, Trust trust) {
    int shard = Shard.numberOf(trust.chainId());
    return files.stream()
        .filter(
            file -> shard == 0 || List.of(0, shard).contains(Shard.numberOf(read(file).chainId())))
        .mapToLong(file -> firstFalseHeader(file, trust))
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
