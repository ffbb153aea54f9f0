package io.quorate.protocol;

import java.util.ArrayList;
import java.util.List;

/** The Merkle tree of RFC 6962 over a list, as the engine uses it for headers and blocks. */
public final class Merkle {
  private Merkle() {}

  public static Hash root(List<Bytes> items) {
    if (items.isEmpty()) {
      return Hash.of(Bytes.EMPTY);
    }
    List<Hash> level = items.stream().map(Merkle::leaf).toList();
    while (level.size() > 1) {
      level = above(level);
    }
    return level.get(0);
  }

  /** Returns for each item the hashes beside its way up to the root, lowest first. */
  public static List<List<Hash>> paths(List<Bytes> items) {
    List<List<Hash>> paths = items.stream().<List<Hash>>map(item -> new ArrayList<>()).toList();
    List<Hash> level = items.stream().map(Merkle::leaf).toList();
    for (int depth = 0; level.size() > 1; depth++, level = above(level)) {
      for (int index = 0; index < items.size(); index++) {
        int beside = (index >> depth) ^ 1;
        if (beside < level.size()) {
          paths.get(index).add(level.get(beside));
        }
      }
    }
    return paths;
  }

  /** Whether the path leads from an item at this position, among so many, to the root. */
  public static boolean leadsTo(Hash root, Bytes item, int index, int count, List<Hash> path) {
    Hash hash = leaf(item);
    int used = 0;
    for (int at = index, width = count; width > 1; at /= 2, width = (width + 1) / 2) {
      if ((at ^ 1) < width) {
        if (used == path.size()) {
          return false;
        }
        Hash beside = path.get(used++);
        hash = at % 2 == 0 ? inner(hash, beside) : inner(beside, hash);
      }
    }
    return index >= 0 && index < count && used == path.size() && hash.equals(root);
  }

  /** Pairing from the left and lifting an odd last one gives the RFC's split at a power of two. */
  private static List<Hash> above(List<Hash> level) {
    List<Hash> above = new ArrayList<>();
    for (int i = 0; i < level.size(); i += 2) {
      above.add(i + 1 < level.size() ? inner(level.get(i), level.get(i + 1)) : level.get(i));
    }
    return above;
  }

  private static Hash leaf(Bytes item) {
    return new ByteWriter().u8(0).raw(item).digest();
  }

  private static Hash inner(Hash left, Hash right) {
    return new ByteWriter().u8(1).hash(left).hash(right).digest();
  }
}
