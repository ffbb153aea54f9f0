import type { VerifiedHeader } from "../chain/verified-header.js";
import { compare, toBytes } from "../encoding/bytes.js";
import { quote } from "../encoding/quote.js";
import { InputError } from "../errors.js";
import { after, before, cutAfter, isEmpty, type Range } from "../trie/range.js";
import { type Entry, toEntry } from "./entries.js";
import { parseLimit } from "./limit.js";
import { proveOwnership } from "./ownership.js";
import { checkName, Path } from "./path.js";
import { parsePathRecord, withLongValues } from "./path-record.js";
import { type Reading, readKeys, readLeaf, readLeaves, trieOf } from "./reading.js";

export interface ListingOptions {
  /** After the chosen children, list all that lies beneath them. */
  readonly recursive?: boolean;
  /** Only the children from this name on, and before that one. Neither has to exist. */
  readonly from?: string;
  readonly to?: string;
  /** Whole keys. In the listing's order, it begins after the one and ends with the other. */
  readonly after?: string;
  readonly through?: string;
  readonly reverse?: boolean;
  readonly limit?: number;
}

/** A listing as a receipt states it, with only those options that are set. */
export interface ListingTerms extends ListingOptions {
  readonly key: string;
  readonly recursive: boolean;
}

/** A well-formed question about the keys beneath a path. */
export class Listing {
  readonly terms: ListingTerms;
  readonly #path: Path;

  constructor(key: string, options: ListingOptions) {
    const { recursive = false, from, to, reverse } = options;
    const limit = parseLimit(options.limit);
    this.#path = Path.parse(key);
    this.terms = {
      key: String(this.#path),
      recursive,
      ...(from && { from: checkName(from) }),
      ...(to && { to: checkName(to) }),
      ...(options.after && { after: this.#member(options.after, recursive) }),
      ...(options.through && { through: this.#member(options.through, recursive) }),
      ...(reverse && { reverse }),
      ...(limit && { limit }),
    };
    if (from && to && compare(toBytes(from), toBytes(to)) > 0) {
      throw new InputError(`A listing cannot go from ${quote(from)} to ${quote(to)}, which sorts before that.`);
    }
  }

  *paths(state: VerifiedHeader): Reading<Path[]> {
    yield* proveOwnership(state, [this.#path], "subtrees");
    return (yield* readKeys(trieOf(state), this.#ranges(), this.terms)).map(Path.fromKey);
  }

  *entries(state: VerifiedHeader): Reading<Entry[]> {
    yield* proveOwnership(state, [this.#path], "subtrees");
    return (yield* readLeaves(trieOf(state), this.#ranges(), withLongValues, this.terms)).map(toEntry);
  }

  *count(state: VerifiedHeader): Reading<number> {
    const { terms } = this;
    if (terms.recursive || terms.from || terms.to || terms.after || terms.through) {
      return (yield* this.paths(state)).length;
    }
    // A directory's own record has the number of its children.
    yield* proveOwnership(state, [this.#path], "subtrees");
    const leaf = yield* readLeaf(state, this.#path.key);
    const children = leaf ? parsePathRecord(leaf.record).children : 0;
    return Math.min(children, terms.limit ?? children);
  }

  #member(key: string, recursive: boolean): string {
    const member = Path.parse(key);
    const depth = member.names.length - this.#path.names.length;
    if (!this.#path.contains(member) || depth < 1 || (depth > 1 && !recursive)) {
      throw new InputError(`The key ${quote(key)} cannot be in this listing of ${quote(String(this.#path))}.`);
    }
    return String(member);
  }

  #ranges(): Range[] {
    const { terms } = this;
    const { reverse = false } = terms;
    const cut = (key: string) => cutAfter(Path.parse(key).key, reverse);
    let ranges = this.#rangesOfNames().filter((range) => !isEmpty(range));
    if (terms.after) ranges = after(ranges, cut(terms.after), reverse);
    if (terms.through) ranges = before(ranges, cut(terms.through), reverse);
    return ranges;
  }

  #rangesOfNames(): Range[] {
    const { recursive, from = "", to = "" } = this.terms;
    if (!recursive) return [this.#path.children(from, to)];
    if (from === "" && to === "") return [this.#path.descendants];
    return [this.#path.children(from, to), this.#path.beneathChildren(from, to)];
  }
}
