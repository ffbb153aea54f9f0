/** A value. Text stands for its UTF-8. */
export type Literal = string | Uint8Array;

/** A value, the value that a key holds, or the result of a call. */
export type Argument =
  Literal | { readonly key: string } | { readonly call: string; readonly args: readonly Argument[] };

export type Condition = { readonly key: string } & (
  | { readonly test: "present" | "absent" }
  | { readonly test: "equals" | "differs"; readonly value: Literal }
  | { readonly test: "below" | "atMost" | "above" | "atLeast"; readonly value: string | number | bigint }
);

export type Step =
  | { readonly op: "put"; readonly key: string; readonly value: Argument }
  | { readonly op: "del"; readonly key: string; readonly recursive?: boolean }
  | { readonly op: "call"; readonly name: string; readonly args: readonly Argument[] };

export interface WriteOptions {
  /** Your own name for the write. For a day, a repeat with the same signer has no effect and gets the first result. */
  readonly requestId?: string;
  /** The shard for a write that names no key. Otherwise the keys decide. */
  readonly shard?: number;
}

export interface CallOptions extends WriteOptions {
  /** At and beneath these keys, the called functions may write with your grants. */
  readonly lend?: readonly string[];
  /** The hash, in hex, of the code that you mean by each function's name. A loan needs it for every function. */
  readonly code?: Readonly<Record<string, string>>;
}

/** It runs its `steps` if every condition holds, and those of `otherwise` if not. It is all or nothing. */
export interface Transaction extends CallOptions {
  readonly conditions?: readonly Condition[];
  readonly steps: readonly Step[];
  readonly otherwise?: readonly Step[];
}
