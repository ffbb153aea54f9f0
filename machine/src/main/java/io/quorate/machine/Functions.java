package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.machine.wasm.Metered;
import io.quorate.machine.wasm.Program;
import io.quorate.machine.wasm.Refusal;
import io.quorate.machine.wasm.Trap;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.StateWire;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The user functions as one command sees them. A module is stored once, for as long as a name
 * stands for it.
 */
final class Functions {
  /** Checking and rewriting a byte of a module, which comes before its price is known. */
  static final int CHECKED_BYTE = 8;

  private final MeteredState view;
  private final Rights rights;
  private final Block block;
  private final Set<Outcome.Called> called = new LinkedHashSet<>();

  Functions(MeteredState view, Rights rights, Block block) {
    this.view = view;
    this.rights = rights;
    this.block = block;
  }

  List<Outcome.Called> called() {
    return List.copyOf(called);
  }

  @CanIgnoreReturnValue
  Hash deploy(Statement.Deploy deploy) {
    rights.checkWrite(Deployed.guardedBy(deploy.name()));
    if (Operation.named(deploy.name()) != null) {
      throw new CommandFailure(Code.BUILT_IN_NAME, deploy.name());
    }
    Bytes module = deploy.module();
    Hash code = Hash.of(module);
    view.charge((long) CHECKED_BYTE * module.size());
    long loadFuel;
    try {
      Metered metered = Metered.of(module);
      loadFuel = metered.loadFuel();
      view.charge(loadFuel + (long) Fuel.STORED_BYTE * module.size());
      var unused = Program.compiled(code, () -> metered);
    } catch (Refusal refusal) {
      throw new CommandFailure(Code.BAD_MODULE, refusal.getMessage());
    }
    Deployed before = find(deploy.name());
    long names = Deployed.module(view.find(SystemKeys.module(code))).getNames();
    view.put(
        new Leaf(
            SystemKeys.module(code),
            Bytes.of(
                StateWire.Module.newBuilder()
                    .setSize(module.size())
                    .setLoadFuel(loadFuel)
                    .setNames(names + 1)
                    .build()),
            new MeteredState.Written(module)));
    // Plain text cannot deploy.
    view.put(
        new Deployed(deploy.name(), code, requireNonNull(rights.signer()), block.height())
            .toLeaf());
    if (before != null) {
      release(before.code());
    }
    return code;
  }

  Hash remove(String name) {
    rights.checkWrite(Deployed.guardedBy(name));
    Deployed function = find(name);
    if (function == null) {
      throw new CommandFailure(Code.NO_SUCH_FUNCTION, name);
    }
    view.delete(SystemKeys.function(name));
    release(function.code());
    return function.code();
  }

  Operation named(String name) {
    Deployed function = find(name);
    if (function == null) {
      throw new CommandFailure(Code.UNKNOWN_OPERATION, name);
    }
    rights
        .objectionToCall(function)
        .ifPresent(
            objection -> {
              throw new CommandFailure(objection, name);
            });
    return call -> {
      // The arguments run first, and with the caller's rights alone.
      var host =
          new FunctionHost(
              call.values(),
              call.tree().inside(function.code()),
              view.meter(),
              rights.signer(),
              block);
      called.add(new Outcome.Called(name, function.code()));
      try {
        load(function.code()).run(host);
      } catch (Trap trap) {
        throw new CommandFailure(Code.TRAPPED, trap.kind.words);
      }
      return host.result();
    };
  }

  /** Reads and charges the same whether or not the compiled code is at hand. */
  private Program load(Hash code) {
    Leaf leaf = requireNonNull(view.find(SystemKeys.module(code)));
    StateWire.Module record = Deployed.module(leaf);
    view.charge(record.getLoadFuel());
    Bytes module = Deployed.checked(leaf, view.attachment(leaf, record.getSize()));
    return Program.compiled(code, () -> Metered.of(module));
  }

  private void release(Hash code) {
    Leaf leaf = requireNonNull(view.find(SystemKeys.module(code)));
    StateWire.Module record = Deployed.module(leaf);
    if (record.getNames() == 1) {
      view.delete(leaf.key());
    } else {
      view.put(
          new Leaf(
              leaf.key(),
              Bytes.of(record.toBuilder().setNames(record.getNames() - 1).build()),
              leaf.attachment()));
    }
  }

  private @Nullable Deployed find(String name) {
    Leaf leaf = view.find(SystemKeys.function(name));
    return leaf == null ? null : Deployed.read(leaf);
  }
}
