package io.quorate.machine;

import io.quorate.machine.wasm.Metered;
import io.quorate.machine.wasm.Program;
import io.quorate.machine.wasm.ProgramCache;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Trie;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds the compiled form of every module whose calls do not pay for compiling, so that no block
 * has to wait for one.
 */
public final class KeptPrograms {
  private List<Program> held = List.of();
  private Bytes version = Bytes.EMPTY;

  /**
   * Compiles what a state has and this process lacks, as after a restart. Returns at once if its
   * kept modules are those of the last one.
   */
  public void follow(Trie state) {
    Leaf summary = state.find(SystemKeys.KEPT_MODULES);
    Bytes now = summary == null ? Bytes.EMPTY : summary.record();
    if (!now.equals(version)) {
      List<Program> programs = new ArrayList<>();
      for (Leaf leaf : state.scan(Range.under(SystemKeys.MODULES))) {
        if (Deployed.module(leaf).getStartFuel() > 0) {
          programs.add(
              ProgramCache.get(
                  Hash.from(leaf.key().slice(1, leaf.key().size())),
                  Sandbox.TRANSACTION,
                  () ->
                      Program.compile(
                          Metered.of(
                              Deployed.checked(leaf, state.attachment(leaf)),
                              Sandbox.TRANSACTION))));
        }
      }
      held = programs;
      version = now;
    }
  }

  public int count() {
    return held.size();
  }
}
