package io.quorate.machine.wasm;

import io.quorate.protocol.Bytes;
import java.util.Locale;
import java.util.stream.Stream;

/** What a module may import. docs/functions.md describes each. */
@SuppressWarnings("ImmutableEnumChecker") // Bytes never shows its array.
public enum HostCall {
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
  ABORT(Signature.of(4));

  public final Signature signature;

  HostCall(Signature signature) {
    this.signature = signature;
  }

  public String module() {
    return this == ABORT ? "env" : "quorate";
  }

  public String field() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the import's entry in a module. */
  public Bytes entry(int type) {
    return new Emitter()
        .sized(Bytes.utf8(module()))
        .sized(Bytes.utf8(field()))
        .unsigned(0, type)
        .bytes();
  }

  static HostCall named(Bytes module, Bytes field) {
    String name = module.text() + "." + field.text();
    return Stream.of(values())
        .filter(
            call ->
                module.equals(Bytes.utf8(call.module())) && field.equals(Bytes.utf8(call.field())))
        .findAny()
        .orElseThrow(
            () ->
                new Refusal(
                    "it imports %s, which the host does not have",
                    name.matches("[!-~]{1,100}") ? name : "something"));
  }
}
