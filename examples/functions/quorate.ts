// Quorate's host interface for AssemblyScript, in terms of strings. docs/functions.md describes each call.

@external("quorate", "arg_count")
export declare function argCount(): i32;
@external("quorate", "height")
export declare function height(): i64;
@external("quorate", "time")
export declare function time(): i64;

namespace host {
  @external("quorate", "arg")
  export declare function arg(index: i32, buffer: ArrayBuffer, room: i32): i32;
  @external("quorate", "result")
  export declare function result(value: ArrayBuffer, length: i32): void;
  @external("quorate", "fail")
  export declare function fail(message: ArrayBuffer, length: i32): void;
  @external("quorate", "get")
  export declare function get(key: ArrayBuffer, keyLength: i32, buffer: ArrayBuffer, room: i32): i32;
  @external("quorate", "put")
  export declare function put(key: ArrayBuffer, keyLength: i32, value: ArrayBuffer, length: i32): void;
  @external("quorate", "del")
  export declare function del(key: ArrayBuffer, keyLength: i32): i32;
  @external("quorate", "list")
  export declare function list(key: ArrayBuffer, keyLength: i32, after: ArrayBuffer, afterLength: i32, buffer: ArrayBuffer, room: i32): i32;
  @external("quorate", "caller")
  export declare function caller(buffer: ArrayBuffer, room: i32): i32;
}

// Holds any name or public key, and most values.
const scratch = new ArrayBuffer(256);

function text(buffer: ArrayBuffer, length: i32): string | null {
  return length < 0 ? null : String.UTF8.decodeUnsafe(changetype<usize>(buffer), length);
}

export function arg(index: i32): string | null {
  const length = host.arg(index, scratch, scratch.byteLength);
  if (length <= scratch.byteLength) return text(scratch, length);
  const whole = new ArrayBuffer(length);
  return text(whole, host.arg(index, whole, length));
}

export function get(key: string): string | null {
  const name = String.UTF8.encode(key);
  const length = host.get(name, name.byteLength, scratch, scratch.byteLength);
  if (length <= scratch.byteLength) return text(scratch, length);
  const whole = new ArrayBuffer(length);
  return text(whole, host.get(name, name.byteLength, whole, length));
}

export function put(key: string, value: string): void {
  const name = String.UTF8.encode(key);
  const bytes = String.UTF8.encode(value);
  host.put(name, name.byteLength, bytes, bytes.byteLength);
}

export function del(key: string): bool {
  const name = String.UTF8.encode(key);
  return host.del(name, name.byteLength) != 0;
}

/** Returns the name of the key's next child, or of its first if `after` is empty. */
export function next(key: string, after: string): string | null {
  const name = String.UTF8.encode(key);
  const last = String.UTF8.encode(after);
  return text(scratch, host.list(name, name.byteLength, last, last.byteLength, scratch, scratch.byteLength));
}

export function caller(): string | null {
  return text(scratch, host.caller(scratch, scratch.byteLength));
}

export function result(value: string): void {
  const bytes = String.UTF8.encode(value);
  host.result(bytes, bytes.byteLength);
}

export function fail(message: string): void {
  const bytes = String.UTF8.encode(message);
  host.fail(bytes, bytes.byteLength);
}
