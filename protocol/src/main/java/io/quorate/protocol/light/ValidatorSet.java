package io.quorate.protocol.light;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.wire.EngineWire;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The validators of a height, in the engine's order: by power, highest first, then by address. */
public final class ValidatorSet {

  /** The engine's own bound, under which sums cannot overflow. */
  private static final long MAX_TOTAL_POWER = Long.MAX_VALUE / 8;

  // Shorter than a key in hex, which stands for a validator without a name.
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,31}");

  public record Member(PublicKey key, long power) {
    public static Member decode(EngineWire.Validator wire) {
      return new Member(PublicKey.of(wire.getKey().getEd25519()), wire.getPower());
    }

    public EngineWire.Validator encode() {
      return EngineWire.Validator.newBuilder()
          .setKey(EngineWire.ValidatorKey.newBuilder().setEd25519(key.toByteString()))
          .setPower(power)
          .build();
    }
  }

  private final List<Member> members;
  private final long power;
  private final Hash hash;

  /**
   * Takes the members in any order. Throws {@link InputException} if the engine would refuse them.
   */
  public ValidatorSet(List<Member> given) {
    Limits.check("The validator set", given.size(), "members", Limits.VALIDATORS);
    if (given.isEmpty() || given.stream().map(Member::key).distinct().count() < given.size()) {
      throw new InputException("A validator set needs one or more members, each listed once.");
    }
    long total = 0;
    for (Member member : given) {
      if (member.power() < 1 || member.power() > MAX_TOTAL_POWER - total) {
        throw new InputException("A validator cannot have the power %d.", member.power());
      }
      total += member.power();
    }
    members =
        given.stream()
            .sorted(
                Comparator.comparingLong(Member::power)
                    .reversed()
                    .thenComparing(member -> member.key().address()))
            .toList();
    power = total;
    hash = Merkle.root(members.stream().map(member -> Bytes.of(member.encode())).toList());
  }

  public static ValidatorSet of(EngineWire.LightBlock block) {
    return new ValidatorSet(block.getValidatorsList().stream().map(Member::decode).toList());
  }

  /** Refuses what cannot be a validator's name. */
  public static void checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new InputException(
          "A validator's name is up to 32 letters, digits, '.', '_' and '-', and begins with a"
              + " letter or digit, not %s.",
          Printable.brief(name));
    }
  }

  public List<Member> members() {
    return members;
  }

  public long power() {
    return power;
  }

  /** Returns the power of those of the keys that are members. */
  public long powerOf(Collection<PublicKey> keys) {
    Set<PublicKey> wanted = Set.copyOf(keys);
    return members.stream()
        .filter(member -> wanted.contains(member.key()))
        .mapToLong(Member::power)
        .sum();
  }

  public boolean isQuorum(long part) {
    return 3 * part > 2 * power;
  }

  /** Whether the other members make no quorum without these. */
  public boolean isBlockedBy(Collection<PublicKey> keys) {
    return !isQuorum(power - powerOf(keys));
  }

  public List<PublicKey> keys() {
    return members.stream().map(Member::key).toList();
  }

  public Hash hash() {
    return hash;
  }
}
