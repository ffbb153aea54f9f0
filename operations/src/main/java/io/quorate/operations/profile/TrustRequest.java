package io.quorate.operations.profile;

import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a user asks of a profile. Whatever is empty stays as the profile has it.
 *
 * @param shard the one shard of the profile's tree that this is about
 * @param safeguards gives them from the trust against which a verdict is checked
 * @param credentials gives them from those that are known, and the addresses that they are usually
 *     for
 */
public record TrustRequest(
    Optional<String> profile,
    Root root,
    OptionalInt shard,
    ClientSettings settings,
    List<NodeAddress> aggregators,
    Optional<String> key,
    Optional<Duration> period,
    Optional<NodeAddress> judge,
    Function<Trust, Safeguards> safeguards,
    BiFunction<RpcCredentials, List<NodeAddress>, RpcCredentials> credentials,
    Set<Option> options) {
  /** Where the profile's trust is to begin. */
  public sealed interface Root {}

  public record FromGenesis(Path file) implements Root {}

  public record FromHeader(long height, Hash hash) implements Root {
    public FromHeader {
      if (height < 1) {
        throw new InputException("A header's height is 1 or more, not %d.", height);
      }
    }
  }

  /** Keeps the root, and may vouch for its validators again. */
  public record Unchanged(boolean renewed) implements Root {}

  /** What the user must say in so many words. */
  public enum Option {
    /** Drop the Judge and the witnesses. */
    ALONE,
    /** Replace a profile of another chain. */
    REPLACE,
    /** Leave another chain's profile for this one. */
    USE
  }

  @Nullable Path genesis() {
    return root instanceof FromGenesis from ? from.file() : null;
  }

  boolean keepsRoot() {
    return root instanceof Unchanged;
  }

  boolean namesNoNodes() {
    return settings.nodes().isEmpty() && aggregators.isEmpty();
  }

  boolean has(Option option) {
    return options.contains(option);
  }
}
