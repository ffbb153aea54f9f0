package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Counts the fuel that a block's transactions declare against the block's limit. */
public final class BlockFuel {
  private long declared;

  public static boolean fits(List<Bytes> transactions, Decoder decoder, Rules rules) {
    return transactions.stream()
            .mapToLong(bytes -> decoder.decode(bytes).under(rules).weight(rules))
            .sum()
        <= Limits.BLOCK_FUEL;
  }

  /**
   * Chooses a block from the waiting transactions, in their order. The oldest is always in it, so
   * each gets its turn. The rest goes to the lightest, so that no queue of heavy ones holds those
   * back.
   */
  public static List<Bytes> choose(List<Bytes> waiting, Decoder decoder, Rules rules) {
    long[] fuel =
        waiting.stream()
            .mapToLong(bytes -> decoder.decode(bytes).under(rules).weight(rules))
            .toArray();
    BlockFuel block = new BlockFuel();
    List<Integer> chosen = new ArrayList<>();
    for (int i :
        IntStream.range(0, fuel.length)
            .boxed()
            .sorted(Comparator.comparingLong(i -> i == 0 ? 0 : fuel[i]))
            .toList()) {
      if (block.take(fuel[i])) {
        chosen.add(i);
      }
    }
    return chosen.stream().sorted().map(waiting::get).toList();
  }

  /** Counts a transaction, and returns whether the block still fits. */
  boolean take(long fuel) {
    declared += fuel;
    return declared <= Limits.BLOCK_FUEL;
  }
}
