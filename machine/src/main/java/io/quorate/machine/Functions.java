package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import io.quorate.machine.wasm.Metered;
import io.quorate.machine.wasm.Program;
import io.quorate.machine.wasm.ProgramCache;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.StateWire;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One command's calls of user functions. */
final class Functions {
  private final Modules modules;
  private final MeteredState view;
  private final Rights rights;
  private final Block block;
  private final Optional<CommandId> id;
  private final Set<Outcome.Called> called = new LinkedHashSet<>();
  private int calls;

  /** Takes the command's id, if it has one. */
  Functions(Modules modules, Block block, Optional<CommandId> id) {
    this.modules = modules;
    this.view = modules.view();
    this.rights = modules.rights();
    this.block = block;
    this.id = id;
  }

  List<Outcome.Called> called() {
    return List.copyOf(called);
  }

  Operation named(String name) {
    Deployed function = modules.find(name);
    if (function == null) {
      throw new CommandFailure(Code.UNKNOWN_OPERATION, name);
    }
    rights.checkCall(function);
    return call -> {
      // The arguments run first, and with the caller's rights alone.
      List<Bytes> arguments = call.values();
      called.add(new Outcome.Called(name, function.code()));
      Hash seed =
          new ByteWriter()
              .u64(block.height())
              .u64(block.time().toEpochMilli())
              .u32(calls++)
              .raw(Bytes.utf8(id.map(CommandId::toString).orElse("")))
              .digest();
      return FunctionHost.run(
          load(function),
          new FunctionHost.Call(name, arguments, rights.signer(), block, seed),
          call.tree().inside(function.code()),
          view.meter());
    };
  }

  /** Reads and charges the same whether or not the compiled code is at hand. */
  private Program load(Deployed function) {
    Leaf leaf = requireNonNull(view.find(SystemKeys.module(function.code())));
    StateWire.Module record = Deployed.module(leaf);
    if (record.getUse() == StateWire.Module.Use.JOBS_ONLY) {
      throw new CommandFailure(Code.JOBS_ONLY, function.name());
    }
    boolean kept = record.getStartFuel() > 0;
    view.charge(kept ? record.getStartFuel() : record.getLoadFuel());
    Bytes module =
        kept
            ? view.keptModule(leaf)
            : Deployed.checked(leaf, view.attachment(leaf, record.getSize()));
    Sandbox sandbox =
        record.getUse() == StateWire.Module.Use.CALLS ? Sandbox.TRANSACTION : Sandbox.FIRST_RULES;
    return view.hold(
        ProgramCache.get(
            function.code(), sandbox, () -> Program.compile(Metered.of(module, sandbox))));
  }
}
