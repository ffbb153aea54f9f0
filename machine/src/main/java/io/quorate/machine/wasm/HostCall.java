package io.quorate.machine.wasm;

/** Quorate's own imports. docs/functions.md describes each. */
@SuppressWarnings("ImmutableEnumChecker") // Bytes never shows its array.
public enum HostCall implements HostImport {
  ARG_COUNT(Signature.of(0, Signature.I32)),
  ARG(Signature.of(3, Signature.I32)),
  RESULT(Signature.of(2)),
  FAIL(Signature.of(2)),
  GET(Signature.of(4, Signature.I32)),
  PUT(Signature.of(4)),
  DEL(Signature.of(2, Signature.I32)),
  LIST(Signature.of(6, Signature.I32)),
  CALLER(Signature.of(2, Signature.I32)),
  HEIGHT(Signature.of(0, Signature.I64)),
  TIME(Signature.of(0, Signature.I64)),
  /** AssemblyScript's own way to fail. */
  ABORT(Signature.of(4)),
  SCAN(Signature.of(6, Signature.I32));

  private final Signature signature;

  HostCall(Signature signature) {
    this.signature = signature;
  }

  @Override
  public String module() {
    return this == ABORT ? "env" : "quorate";
  }

  @Override
  public Signature signature() {
    return signature;
  }
}
