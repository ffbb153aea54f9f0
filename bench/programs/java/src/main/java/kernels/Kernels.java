package kernels;

import java.util.Arrays;
import org.teavm.interop.Import;

/**
 * Four benchmark kernels, called as {@code kernels NAME SIZE}. The programs in the other languages
 * do the same work and print the same line.
 */
public final class Kernels {
  private Kernels() {}

  public static void main(String[] args) {
    try {
      System.out.println(run(args));
    } catch (IllegalArgumentException e) {
      System.err.println(
          "Usage: kernels sieve|nbody|json|sort SIZE, where SIZE is from 0 to 1000000000.");
      exit(1);
    }
  }

  // TeaVM has no System.exit.
  @Import(module = "wasi_snapshot_preview1", name = "proc_exit")
  private static native void exit(int status);

  private static long run(String[] args) {
    int size = args.length == 2 ? Integer.parseInt(args[1]) : -1;
    if (size < 0 || size > 1_000_000_000) {
      throw new IllegalArgumentException();
    }
    return switch (args[0]) {
      case "sieve" -> sieve(size);
      case "nbody" -> NBody.run(size);
      case "json" -> Orders.run(size);
      case "sort" -> sort(size);
      default -> throw new IllegalArgumentException();
    };
  }

  private static long sieve(int limit) {
    var composite = new boolean[limit + 1];
    for (int n = 2; n * n <= limit; n++) {
      if (!composite[n]) {
        for (int multiple = n * n; multiple <= limit; multiple += n) {
          composite[multiple] = true;
        }
      }
    }
    int count = 0;
    for (int n = 2; n <= limit; n++) {
      count += composite[n] ? 0 : 1;
    }
    return count;
  }

  private static long sort(int count) {
    var random = new Xorshift();
    var numbers = new int[count];
    for (int i = 0; i < count; i++) {
      numbers[i] = random.next();
    }
    Arrays.sort(numbers);
    int checksum = 0;
    for (int number : numbers) {
      checksum = 31 * checksum + number;
    }
    return checksum & 0xffff_ffffL;
  }
}
