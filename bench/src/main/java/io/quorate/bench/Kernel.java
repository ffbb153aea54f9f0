package io.quorate.bench;

import io.quorate.machine.Block;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.proxy.files.Disk;
import io.quorate.machine.DryRun;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.Hash;
import java.time.Instant;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.Limits;
import java.util.List;
import java.util.Locale;
import io.quorate.machine.wasm.Metered;
import java.nio.file.Path;
import io.quorate.machine.wasm.Program;
import io.quorate.machine.wasm.ProgramCache;
import io.quorate.protocol.PublicKey;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.protocol.tx.Statement;
import java.util.stream.Stream;
/** Runs a WASI command as a job does, several times. It prints the seconds that the first run and the median one took, the fuel, and the output. */
public final class Kernel {
  private Kernel() {}

  /** Takes how many runs, the module, and its arguments. */
  public static void main(String[] arguments) {
    Bytes module = Bytes.of(Disk.read(Path.of(arguments[1]), Limits.JOB_MODULE_BYTES));
    var call = new Expression.Call("kernels", Stream.of(arguments).skip(2).<Expression>map(text -> new Expression.Literal(Bytes.utf8(text))).toList());
    long began = System.nanoTime();
    var compiled = ProgramCache.get(Hash.of(module), Sandbox.JOB, () -> Program.compile(Metered.of(module, Sandbox.JOB)));
    System.out.printf(Locale.ROOT, "%.3f", (System.nanoTime() - began) / 1e9);
    DryRun run = null;
    for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
      began = System.nanoTime();
      run = DryRun.of(LoneNode.genesis(), new Block(1, Instant.EPOCH, List.of()), new PublicKey(Hash.of(module).bytes()), new JobStatement.Submit(call), CallTerms.NONE, new Statement.Deploy("kernels", module));
      System.out.printf(Locale.ROOT, " %.3f", (System.nanoTime() - began) / 1e9);
    }
    System.out.println(" " + run.fuel() + " " + (run.outcome().failure() == null ? run.outcome().value().text().strip() : run.outcome().failure().message()));
  }
}
