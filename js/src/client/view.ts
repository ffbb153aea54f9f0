import { hex } from "@scure/base";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { quote } from "../encoding/quote.js";
import { formatNanos } from "../encoding/time.js";
import { InputError } from "../errors.js";
import { type DeployedFunction, readFunctions, readValidatorNames } from "../state/catalog.js";
import { type Entry, type KeyValue, readEntries, readValues, toKeyValue } from "../state/entries.js";
import { type History, readHistory } from "../state/history.js";
import { type Job, readJob, readNewestJobs } from "../state/jobs.js";
import { parseLimit } from "../state/limit.js";
import { Listing, type ListingOptions } from "../state/listing.js";
import { Path } from "../state/path.js";
import { type ProofPath, readProofPath } from "../state/proof-path.js";
import { toValue, type Value } from "../state/value.js";
import { WriteId } from "../state/write-id.js";
import {
  type AppliedWrite,
  describeOutcome,
  type RejectedWrite,
  readFate,
  type UnrecordedWrite,
} from "../state/writes.js";
import type { LightClient } from "./light-client.js";
import { checkOptions } from "./options.js";

const LISTING_OPTIONS = ["recursive", "from", "to", "after", "through", "reverse", "limit"] as const;

export interface ListOptions extends ListingOptions {
  /** Also give each key's value, and the number of its children. */
  readonly values?: boolean;
}

/** A key of a listing, with its last name. */
export interface Item {
  readonly key: string;
  readonly name: string;
}

export interface HistoryOptions {
  /** Also give the changes beneath the key. */
  readonly recursive?: boolean;
  readonly limit?: number;
  /** Of the view's own block, give only the changes before this position. */
  readonly beforePosition?: number;
  /** The lowest block whose changes are wanted. */
  readonly fromHeight?: number;
}

/** The state does not keep a write's command, so the put of a literal shows here as an empty value. */
export type WriteStatus = UnrecordedWrite | RejectedWrite | (AppliedWrite & { readonly values: readonly Value[] });

/** One verified state of one chain. Every answer is proved against its root, so all of them are of the same moment. */
export class View {
  readonly chain: string;
  /** It is 0 on a chain without shards. */
  readonly shard: number;
  /** It is the state after this block. */
  readonly height: number;
  readonly time: string;
  readonly root: string;
  /** The header that signs the state, which is that of the next block. */
  readonly header: { readonly height: number; readonly hash: string };
  readonly validators: readonly { readonly publicKey: string; readonly power: number; readonly signed: boolean }[];
  readonly #client: LightClient;
  readonly #state: VerifiedHeader;

  constructor(client: LightClient, state: VerifiedHeader) {
    const signers = new Set(state.signers);
    this.#client = client;
    this.#state = state;
    this.chain = state.chain;
    this.shard = state.shard;
    this.height = state.stateHeight;
    this.time = formatNanos(state.time);
    this.root = hex.encode(state.root);
    this.header = { height: state.height, hash: hex.encode(state.hash) };
    this.validators = state.validators.members.map((validator) => ({
      publicKey: hex.encode(validator.key),
      power: Number(validator.power),
      signed: signers.has(validator),
    }));
  }

  /** Gives nothing for a key that has neither a value nor children. */
  async entry(key: string): Promise<Entry | undefined> {
    const [entry] = await this.#client.run(readEntries(this.#state, [Path.parse(key)]));
    return entry;
  }

  async get(key: string): Promise<KeyValue> {
    return toKeyValue(String(Path.parse(key)), await this.entry(key));
  }

  /** Gives up to 256 keys, in the order in which they are asked for. */
  async getAll(keys: readonly string[]): Promise<KeyValue[]> {
    return this.#client.run(readValues(this.#state, keys.map(Path.parse)));
  }

  /** Fewer items than the limit prove that there are no more. Otherwise give the last one's key as `after`. */
  ls(key: string, options: ListOptions & { readonly values: true }): Promise<(Item & Entry)[]>;
  ls(key: string, options?: ListOptions): Promise<Item[]>;
  async ls(key: string, options: ListOptions = {}): Promise<Item[]> {
    checkOptions(options, [...LISTING_OPTIONS, "values"]);
    const listing = new Listing(key, options);
    if (options.values) {
      const entries = await this.#client.run(listing.entries(this.#state));
      return entries.map((entry) => ({ ...entry, name: Path.parse(entry.key).name }));
    }
    const paths = await this.#client.run(listing.paths(this.#state));
    return paths.map((path) => ({ key: String(path), name: path.name }));
  }

  async count(key: string, options: ListingOptions = {}): Promise<number> {
    checkOptions(options, LISTING_OPTIONS);
    return this.#client.run(new Listing(key, options).count(this.#state));
  }

  /**
   * Goes back from this state on this chain. To go on, take a view at `earlier`, and if the limit was reached,
   * give the last change's position as `beforePosition`.
   */
  async history(key: string, options: HistoryOptions = {}): Promise<History> {
    checkOptions(options, ["recursive", "limit", "beforePosition", "fromHeight"]);
    const first = this.#client.root.height;
    const { recursive = false, beforePosition, fromHeight = first } = options;
    if (!Number.isInteger(fromHeight) || fromHeight < first || fromHeight > this.height + 1) {
      throw new InputError(`This history can begin at a height from ${first} to ${this.height + 1}.`);
    }
    const question = { path: Path.parse(key), recursive, fromHeight, beforePosition, limit: parseLimit(options.limit) };
    return this.#client.run(readHistory(this.#state, question));
  }

  async path(key: string): Promise<ProofPath> {
    return this.#client.run(readProofPath(this.#state, Path.parse(key)));
  }

  async functions(): Promise<DeployedFunction[]> {
    return this.#client.run(readFunctions(this.#state));
  }

  /** Gives nothing if this state has no such job. */
  async job(id: string): Promise<Job | undefined> {
    return this.#client.run(readJob(this.#state, this.#ownId(id)));
  }

  /** Gives so many of the newest jobs, and the newest first. */
  async jobs(newest: number): Promise<Job[]> {
    return this.#client.run(readNewestJobs(this.#state, parseLimit(newest)));
  }

  /** Maps public keys, in hex, to the validators' names. */
  async validatorNames(): Promise<Map<string, string>> {
    return this.#client.run(readValidatorNames(this.#state));
  }

  /** Says what had become of a write by this state. */
  async result(id: string): Promise<WriteStatus> {
    const writeId = this.#ownId(id);
    const fate = await this.#client.run(readFate(this.#state, writeId));
    if ("status" in fate) return fate;
    const write = describeOutcome(writeId, fate.record, fate.outcome);
    return write.status === "applied" ? { ...write, values: fate.outcome.values.map(toValue) } : write;
  }

  /** Every other chain would prove that the write never ran, which says nothing of the one that it was sent to. */
  #ownId(text: string): WriteId {
    const id = WriteId.parse(text);
    if (id.chain !== undefined && id.chain !== this.chain) {
      throw new InputError(`That write was sent to the chain ${quote(id.chain)}, and not to ${quote(this.chain)}.`);
    }
    return id;
  }
}
