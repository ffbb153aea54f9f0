package kernels;

/** Marsaglia's xorshift32. */
final class Xorshift {
  private int state = (int) 2463534242L;

  int next() {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state;
  }

  int below(int bound) {
    return Integer.remainderUnsigned(next(), bound);
  }
}
