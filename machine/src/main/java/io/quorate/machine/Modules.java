package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.machine.wasm.Metered;
import io.quorate.machine.wasm.Program;
import io.quorate.machine.wasm.ProgramCache;
import io.quorate.machine.wasm.Refusal;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.UploadStatement;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The modules and the names that stand for them, as one command changes them. A module is stored
 * once, for as long as it has a name.
 */
record Modules(MeteredState view, Rights rights, long height) {
  /** Checking and rewriting a byte of a module, which comes before its price is known. */
  static final int CHECKED_BYTE = 8;

  /** The same within a job's wider limits. */
  static final int JOB_CHECKED_BYTE = 16;

  /**
   * What a byte of a kept module counts for, so that all of them add at most 16 MB to a read proof.
   */
  private static final int KEPT_BYTE = 32;

  /**
   * Returns what a deployment pays for compiling under rules 2. That is paid only once, so it can
   * cover a compiler that has never run.
   */
  static long compiling(Metered metered) {
    return Math.min(3 * metered.loadFuel(), Limits.FUNCTION_LOAD_FUEL);
  }

  @CanIgnoreReturnValue
  Hash deploy(Statement.Deploy deploy) {
    checkName(deploy.name());
    Bytes module = deploy.module();
    Hash code = Hash.of(module);
    name(deploy.name(), code, check(code, module), new MeteredState.Written(module));
    return code;
  }

  void upload(UploadStatement.Part part) {
    checkName(part.name());
    view.putBlob(SystemKeys.upload(part.name()).append(part.index()), part.content());
  }

  /** Checking so large a module would take too long for a block, so each job does that first. */
  Hash deploy(UploadStatement.Finish finish) {
    checkName(finish.name());
    Leaf stored = view.find(SystemKeys.module(finish.code()));
    if (stored != null) {
      name(finish.name(), finish.code(), Deployed.module(stored), stored.attachment());
      return finish.code();
    }
    ByteWriter parts = new ByteWriter();
    for (Leaf part : uploaded(finish.name())) {
      if (parts.size() < finish.size()) {
        parts.raw(view.blob(part));
      }
    }
    if (!parts.digest().equals(finish.code())) {
      throw new CommandFailure(Code.UPLOAD_INCOMPLETE, finish.name());
    }
    name(
        finish.name(),
        finish.code(),
        forJobs(parts.size()),
        new MeteredState.Written(parts.toBytes()));
    return finish.code();
  }

  Hash remove(String name) {
    rights.checkWrite(Deployed.guardedBy(name));
    Deployed function = find(name);
    if (function == null) {
      throw new CommandFailure(Code.NO_SUCH_FUNCTION, name);
    }
    view.delete(SystemKeys.function(name));
    release(function.code());
    dropUpload(name);
    return function.code();
  }

  @Nullable Deployed find(String name) {
    Leaf leaf = view.find(SystemKeys.function(name));
    return leaf == null ? null : Deployed.read(leaf);
  }

  private void checkName(String name) {
    rights.checkWrite(Deployed.guardedBy(name));
    if (Operation.named(name) != null) {
      throw new CommandFailure(Code.BUILT_IN_NAME, name);
    }
  }

  /**
   * Compiles a module for calls, or else checks it for jobs. Returns the record that it would have
   * if there is room to keep it.
   */
  private StateWire.Module check(Hash code, Bytes module) {
    boolean hasJobs = rights.rules().hasJobs();
    Sandbox sandbox = hasJobs ? Sandbox.TRANSACTION : Sandbox.FIRST_RULES;
    view.charge((long) CHECKED_BYTE * module.size());
    Metered metered;
    try {
      metered = Metered.of(module, sandbox);
    } catch (Refusal refusal) {
      return checkForJobs(module, hasJobs, refusal);
    }
    view.charge(
        (hasJobs ? compiling(metered) : metered.loadFuel())
            + (long) Fuel.STORED_BYTE * module.size());
    try {
      view.hold(ProgramCache.get(code, sandbox, () -> Program.compile(metered)));
    } catch (Refusal refusal) {
      return checkForJobs(module, hasJobs && refusal.isTooLarge(), refusal);
    }
    var record =
        StateWire.Module.newBuilder().setSize(module.size()).setLoadFuel(metered.loadFuel());
    return (hasJobs
            ? record.setUse(StateWire.Module.Use.CALLS).setStartFuel(metered.startFuel())
            : record)
        .build();
  }

  private StateWire.Module checkForJobs(Bytes module, boolean mayPass, Refusal forCalls) {
    if (!mayPass) {
      throw new CommandFailure(Code.BAD_MODULE, forCalls.getMessage());
    }
    view.charge((long) (JOB_CHECKED_BYTE + Fuel.STORED_BYTE) * module.size());
    try {
      var unused = Metered.of(module, Sandbox.JOB);
    } catch (Refusal refusal) {
      throw new CommandFailure(Code.BAD_MODULE, refusal.getMessage());
    }
    return forJobs(module.size());
  }

  private static StateWire.Module forJobs(int size) {
    return StateWire.Module.newBuilder()
        .setSize(size)
        .setUse(StateWire.Module.Use.JOBS_ONLY)
        .build();
  }

  private void name(String name, Hash code, StateWire.Module checked, @Nullable Attachment module) {
    Deployed before = find(name);
    StateWire.Module stored = Deployed.module(view.find(SystemKeys.module(code)));
    boolean kept =
        checked.getStartFuel() > 0 && (stored.getStartFuel() > 0 || keep(weight(checked)));
    view.put(
        new Leaf(
            SystemKeys.module(code),
            Bytes.of(
                checked.toBuilder()
                    .setStartFuel(kept ? checked.getStartFuel() : 0)
                    .setNames(stored.getNames() + 1)
                    .build()),
            module));
    // Plain text cannot deploy.
    view.put(new Deployed(name, code, requireNonNull(rights.signer()), height).toLeaf());
    if (before != null) {
      release(before.code());
    }
    dropUpload(name);
  }

  private void release(Hash code) {
    Leaf leaf = requireNonNull(view.find(SystemKeys.module(code)));
    StateWire.Module record = Deployed.module(leaf);
    if (record.getNames() > 1) {
      view.put(
          new Leaf(
              leaf.key(),
              Bytes.of(record.toBuilder().setNames(record.getNames() - 1).build()),
              leaf.attachment()));
      return;
    }
    view.delete(leaf.key());
    if (record.getStartFuel() > 0) {
      keep(-weight(record));
    }
  }

  private static long weight(StateWire.Module module) {
    return module.getLoadFuel() + (long) KEPT_BYTE * module.getSize();
  }

  /** Changes the weight of the kept modules, unless that would pass the limit. */
  @CanIgnoreReturnValue
  private boolean keep(long change) {
    Leaf leaf = view.find(SystemKeys.KEPT_MODULES);
    long weight =
        change
            + Messages.parse(
                    StateWire.KeptModules.parser(),
                    leaf == null ? Bytes.EMPTY : leaf.record(),
                    "record of kept modules")
                .getWeight();
    if (weight <= Limits.KEPT_LOAD_FUEL) {
      view.put(
          new Leaf(
              SystemKeys.KEPT_MODULES,
              Bytes.of(
                  StateWire.KeptModules.newBuilder().setWeight(weight).setHeight(height).build())));
    }
    return weight <= Limits.KEPT_LOAD_FUEL;
  }

  private List<Leaf> uploaded(String name) {
    return view.scan(Range.under(SystemKeys.upload(name)), Long.MAX_VALUE);
  }

  private void dropUpload(String name) {
    if (rights.rules().hasJobs()) {
      uploaded(name).forEach(part -> view.delete(part.key()));
    }
  }
}
