package io.quorate.machine.wasm;

import io.quorate.protocol.Bytes;
import java.util.Locale;

/** A function of the host's that a module may import. */
public sealed interface HostImport permits HostCall, WasiCall, MathCall {
  String name();

  String module();

  Signature signature();

  default String field() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the import's entry in a module. */
  default Bytes entry(int type) {
    return new Emitter()
        .sized(Bytes.utf8(module()))
        .sized(Bytes.utf8(field()))
        .unsigned(0, type)
        .bytes();
  }

  static HostImport named(Bytes module, Bytes field, Sandbox sandbox) {
    String name = module.text() + "." + field.text();
    return sandbox.imports().stream()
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
