package io.quorate.machine.wasm;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The programs that this process has compiled. One stays for as long as anybody holds it, and while
 * it is among the last few.
 */
public final class ProgramCache {
  private record Key(Hash code, Sandbox sandbox) {}

  private static final Cache<Key, Program> HELD =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

  /**
   * The last ones that were asked for, the oldest first. They are worth a block's fuel of loading,
   * or are one.
   */
  private static final Set<Program> RECENT = new LinkedHashSet<>();

  private static long recentFuel;

  private ProgramCache() {}

  /**
   * Returns the program of the module with this hash. The compiler is asked only if that is not at
   * hand.
   */
  public static Program get(Hash code, Sandbox sandbox, Supplier<Program> compiler) {
    Program program = HELD.get(new Key(code, sandbox), unused -> compiler.get());
    hold(program);
    return program;
  }

  private static synchronized void hold(Program program) {
    recentFuel += RECENT.remove(program) ? 0 : program.metered.loadFuel();
    RECENT.add(program);
    for (Iterator<Program> oldest = RECENT.iterator();
        recentFuel > Limits.BLOCK_FUEL && RECENT.size() > 1;
        oldest.remove()) {
      recentFuel -= oldest.next().metered.loadFuel();
    }
  }
}
