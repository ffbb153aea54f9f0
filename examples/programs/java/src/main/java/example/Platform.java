package example;

import org.teavm.interop.Import;
import org.teavm.interop.PlatformMarker;

/** What differs between a JVM and the WebAssembly module that TeaVM builds. */
final class Platform {
  private Platform() {}

  /** TeaVM turns this into {@code true}, and drops the branches that only a JVM can run. */
  @PlatformMarker
  static boolean isWasm() {
    return false;
  }

  /** Ends the program. Use it in place of {@link System#exit}, which TeaVM lacks. */
  static void exit(int status) {
    if (isWasm()) {
      procExit(status);
    } else {
      System.exit(status);
    }
  }

  @Import(module = "wasi_snapshot_preview1", name = "proc_exit")
  private static native void procExit(int status);
}
