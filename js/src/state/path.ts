import { join, joinAll, toBytes, toText } from "../encoding/bytes.js";
import { quote } from "../encoding/quote.js";
import { demand, InputError } from "../errors.js";
import type { Range } from "../trie/range.js";

const MAX_NAMES = 32;
const MAX_PATH_BYTES = 1024;
const MAX_NAME_BYTES = 255;

// In a key of the trie, these come after the last name, before the last name, and before each other name.
const END = 0;
const CHILD = 1;
const DIRECTORY = 2;

/** A key as users write it, such as `a/b`. The trie has it in an encoding that keeps a directory's children together. */
export class Path {
  private constructor(readonly names: readonly string[]) {}

  static parse(text: string): Path {
    if (text === "/" || text === "") return new Path([]);
    const names = text.replace(/^\/|\/$/g, "").split("/");
    if (names.length > MAX_NAMES || toBytes(names.join("/")).length > MAX_PATH_BYTES) {
      throw new InputError(`A key may have at most ${MAX_NAMES} names and ${MAX_PATH_BYTES} bytes.`);
    }
    return new Path(names.map(checkName));
  }

  /** Decodes a key that a proof has shown. */
  static fromKey(key: Uint8Array): Path {
    const text = toText(key.subarray(1, -1));
    demand(text !== undefined && key.at(-1) === END, "WELL_FORMED", "A proof has a key that no chain can have.");
    const names = text.split(String.fromCharCode(DIRECTORY)).flatMap((part) => part.split(String.fromCharCode(CHILD)));
    return new Path(text === "" ? [] : names);
  }

  get isRoot(): boolean {
    return this.names.length === 0;
  }

  /** The last name, which is empty for the root. */
  get name(): string {
    return this.names.at(-1) ?? "";
  }

  /** The top-level directory that it lies in, or is. */
  get directory(): Path {
    return new Path(this.names.slice(0, 1));
  }

  /** The root, each further ancestor, and the path itself. */
  get lineage(): Path[] {
    return Array.from({ length: this.names.length + 1 }, (_, depth) => new Path(this.names.slice(0, depth)));
  }

  get key(): Uint8Array {
    return this.isRoot ? join(END) : join(prefixBeneath(this.names.slice(0, -1)), CHILD, this.name, END);
  }

  get descendants(): Range {
    const prefix = prefixBeneath(this.names);
    return { from: join(prefix, CHILD), to: join(prefix, DIRECTORY + 1) };
  }

  /** The children from one name up to another. An empty name is no bound. */
  children(from: string, to: string): Range {
    return this.#between(CHILD, from, to);
  }

  /** All that lies beneath those children. */
  beneathChildren(from: string, to: string): Range {
    return this.#between(DIRECTORY, from, to);
  }

  /** Whether the other path is this one, or lies beneath it. */
  contains(other: Path): boolean {
    return this.names.every((name, depth) => name === other.names[depth]);
  }

  toString(): string {
    return this.isRoot ? "/" : this.names.join("/");
  }

  #between(marker: number, from: string, to: string): Range {
    const prefix = prefixBeneath(this.names);
    return { from: join(prefix, marker, from), to: to === "" ? join(prefix, marker + 1) : join(prefix, marker, to) };
  }
}

export function checkName(name: string): string {
  const bytes = toBytes(name);
  // Half of a surrogate pair has no UTF-8, and would silently turn into another character.
  const hasBadCharacter = bytes.some((byte) => byte < 0x20) || /[/\p{Surrogate}]/u.test(name);
  if (bytes.length === 0 || bytes.length > MAX_NAME_BYTES || hasBadCharacter) {
    throw new InputError(
      `${quote(name)} cannot be a name in a key. A name has 1 to ${MAX_NAME_BYTES} bytes, and no slash or control character.`,
    );
  }
  return name;
}

function prefixBeneath(names: readonly string[]): Uint8Array {
  return joinAll(names.map((name) => join(DIRECTORY, name)));
}
