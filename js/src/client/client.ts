import { shardOf } from "../chain/shard.js";
import type { Trust } from "../chain/trust.js";
import { demandRelated, parseVerdict } from "../chain/verdict.js";
import type { FileContent } from "../encoding/json.js";
import { InputError, RefusedError } from "../errors.js";
import type { DeployedFunction } from "../state/catalog.js";
import type { Entry, KeyValue } from "../state/entries.js";
import type { History } from "../state/history.js";
import type { Job } from "../state/jobs.js";
import type { ListingOptions } from "../state/listing.js";
import { Path } from "../state/path.js";
import type { ProofPath } from "../state/proof-path.js";
import { WriteId } from "../state/write-id.js";
import { Gateway, type GatewayOptions } from "./gateway.js";
import { LightClient } from "./light-client.js";
import { checkOptions } from "./options.js";
import { pause } from "./pause.js";
import { Router, type StateChoice } from "./router.js";
import type { Signer } from "./signer.js";
import type { Argument, CallOptions, Condition, Literal, Step, Transaction, WriteOptions } from "./transaction.js";
import { type HistoryOptions, type Item, type ListOptions, View, type WriteStatus } from "./view.js";
import { type WriteResult, Writer } from "./writer.js";

const DEFAULT_TIMEOUT_MS = 30_000;

export interface ClientOptions extends GatewayOptions {
  readonly trust: Trust;
  /** Without one, the client can only read. */
  readonly signer?: Signer;
  /** How long one request may take, and how long after its signing a write may still run. It is 30 s by default. */
  readonly timeoutMs?: number;
  /** Verdict files, as for `addVerdict`. */
  readonly verdicts?: readonly FileContent[];
}

/** Which state to read. Without `height`, `at` or `stale`, it is one that is proved to be the newest. */
export interface ReadOptions {
  /** The state after this block. */
  readonly height?: number;
  /** The last state at or before this moment. */
  readonly at?: Date;
  /** The highest state that the gateway shows. That needs no quorum, but the gateway can hide later writes. */
  readonly stale?: boolean;
  /** The shard to read. Otherwise it is the one that has the keys. */
  readonly shard?: number;
}

export interface ViewOptions extends ReadOptions {
  /** With shards, the view is of the one that has this key. */
  readonly key?: string;
}

/** Reads and writes a tree through a gateway, and believes nothing that the gateway cannot prove. */
export class Client {
  readonly #router: Router;
  readonly #writer: Writer;
  readonly #timeoutMs: number;

  constructor(options: ClientOptions) {
    checkOptions(options, ["gateway", "token", "fetch", "trust", "signer", "timeoutMs", "verdicts"]);
    const { trust, signer, timeoutMs = DEFAULT_TIMEOUT_MS, verdicts = [] } = options;
    if (!Number.isInteger(timeoutMs) || timeoutMs < 1)
      throw new InputError("`timeoutMs` must be a whole number above 0.");
    const gateway = new Gateway(options, timeoutMs);
    this.#router = new Router(trust.roots.map((root) => new LightClient(root, gateway)));
    this.#writer = new Writer(this.#router, signer, timeoutMs);
    this.#timeoutMs = timeoutMs;
    for (const verdict of verdicts) this.addVerdict(verdict);
  }

  /** Refuses from now on what a verdict file rules out. The verdict is not itself checked, as it can only refuse more. */
  addVerdict(file: FileContent): void {
    const verdict = parseVerdict(file);
    for (const chain of this.#router.chains) demandRelated(verdict, chain.root.chain);
    for (const chain of this.#router.chains) chain.addVerdict(verdict);
  }

  /** Fixes one verified state, of which any number of questions can be asked. */
  view({ key, ...options }: ViewOptions = {}): Promise<View> {
    return this.#read(key === undefined ? [] : [key], options, async (view) => view);
  }

  entry(key: string, options: ReadOptions = {}): Promise<Entry | undefined> {
    return this.#read([key], options, (view) => view.entry(key));
  }

  get(key: string, options: ReadOptions = {}): Promise<KeyValue> {
    return this.#read([key], options, (view) => view.get(key));
  }

  getAll(keys: readonly string[], options: ReadOptions = {}): Promise<KeyValue[]> {
    return this.#read(keys, options, (view) => view.getAll(keys));
  }

  ls(key: string, options: ListOptions & ReadOptions & { readonly values: true }): Promise<(Item & Entry)[]>;
  ls(key: string, options?: ListOptions & ReadOptions): Promise<Item[]>;
  ls(key: string, options: ListOptions & ReadOptions = {}): Promise<Item[]> {
    const { height, at, stale, shard, ...own } = options;
    return this.#read([key], { height, at, stale, shard }, (view) => view.ls(key, own));
  }

  count(key: string, options: ListingOptions & ReadOptions = {}): Promise<number> {
    const { height, at, stale, shard, ...own } = options;
    return this.#read([key], { height, at, stale, shard }, (view) => view.count(key, own));
  }

  history(key: string, options: HistoryOptions & ReadOptions = {}): Promise<History> {
    const { height, at, stale, shard, ...own } = options;
    return this.#read([key], { height, at, stale, shard }, (view) => view.history(key, own));
  }

  path(key: string, options: ReadOptions = {}): Promise<ProofPath> {
    return this.#read([key], options, (view) => view.path(key));
  }

  /** Every shard has a copy of the functions, so this needs no `shard`. */
  async functions(options: ReadOptions = {}): Promise<DeployedFunction[]> {
    return (await this.view({ ...options, shard: options.shard ?? this.#router.anyShard })).functions();
  }

  async validatorNames(options: ReadOptions = {}): Promise<Map<string, string>> {
    return (await this.view(options)).validatorNames();
  }

  async job(id: string, options: ReadOptions = {}): Promise<Job | undefined> {
    return (await this.#viewForId(id, options)).job(id);
  }

  async jobs(newest: number, options: ReadOptions = {}): Promise<Job[]> {
    return (await this.view(options)).jobs(newest);
  }

  /** Says what has become of a write, such as one whose outcome was unknown. */
  async result(id: string, options: ReadOptions = {}): Promise<WriteStatus> {
    return (await this.#viewForId(id, options)).result(id);
  }

  /** If `ifAbsent` or `ifValue` does not hold, nothing is written and the result's `branch` is `else`. */
  async put(
    key: string,
    value: Literal,
    given: WriteOptions & { readonly ifAbsent?: boolean; readonly ifValue?: Literal } = {},
  ): Promise<WriteResult> {
    checkOptions(given, ["ifAbsent", "ifValue", "requestId", "shard"]);
    const { ifAbsent, ifValue, ...options } = given;
    if ("ifValue" in given && ifValue === undefined && !ifAbsent) {
      throw new InputError(
        "`ifValue` is undefined, which would guard nothing. For a key without a value, use `ifAbsent`.",
      );
    }
    const conditions: Condition[] = [];
    if (ifAbsent) conditions.push({ key, test: "absent" });
    if (ifValue !== undefined) conditions.push({ key, test: "equals", value: ifValue });
    return this.txn({ ...options, conditions, steps: [{ op: "put", key, value }] });
  }

  del(
    key: string,
    { recursive, ...options }: WriteOptions & { readonly recursive?: boolean } = {},
  ): Promise<WriteResult> {
    return this.txn({ ...options, steps: [{ op: "del", key, recursive }] });
  }

  /** Calls a built-in operation or a deployed function. With `out`, it stores the result at that key. */
  call(
    name: string,
    args: readonly Argument[],
    { out, ...options }: CallOptions & { readonly out?: string } = {},
  ): Promise<WriteResult> {
    const step: Step =
      out === undefined ? { op: "call", name, args } : { op: "put", key: out, value: { call: name, args } };
    return this.txn({ ...options, steps: [step] });
  }

  /**
   * @throws {RejectedError} if the write is proved to have changed nothing.
   * @throws {OutcomeUnknownError} if it was sent and could not be settled. After any other error it has not run.
   */
  txn(transaction: Transaction): Promise<WriteResult> {
    return this.#writer.write(transaction);
  }

  #viewForId(id: string, options: ReadOptions): Promise<View> {
    const { chain } = WriteId.parse(id);
    return this.view({ ...options, shard: options.shard ?? (chain === undefined ? undefined : shardOf(chain)) });
  }

  /** A lock or a move passes, so a read that is free to take a later state waits for that, up to the timeout. */
  async #read<Answer>(
    keys: readonly string[],
    options: ReadOptions,
    ask: (view: View) => Promise<Answer>,
  ): Promise<Answer> {
    checkOptions(options, ["height", "at", "stale", "shard"]);
    const paths = keys.map(Path.parse);
    const isPinned = options.height !== undefined || options.at !== undefined || options.shard !== undefined;
    const deadline = performance.now() + this.#timeoutMs;
    for (let attempts = 0; ; attempts++) {
      try {
        return await ask(await this.#open(paths, options));
      } catch (error) {
        const mayPass = error instanceof RefusedError && error.rule === "OWNED" && !isPinned;
        if (!mayPass || performance.now() >= deadline) throw error;
      }
      await pause(attempts);
    }
  }

  async #open(paths: readonly Path[], options: ReadOptions): Promise<View> {
    const choose = stateChoice(options);
    const fixed = this.#router.fixedChain(options.shard);
    if (fixed) return new View(fixed, await choose(fixed));
    if (options.height === undefined) {
      const { chain, state } = await this.#router.locate(paths, choose);
      return new View(chain, state);
    }
    // Heights are each shard's own, so this one is of the shard that has the keys now.
    const { chain } = await this.#router.locate(paths, stateChoice({}));
    return new View(chain, await choose(chain));
  }
}

function stateChoice({ height, at, stale }: ReadOptions): StateChoice {
  if ([height !== undefined, at !== undefined, stale].filter(Boolean).length > 1) {
    throw new InputError("A read can have only one of `height`, `at` and `stale`.");
  }
  if (at !== undefined && !(at instanceof Date)) throw new InputError("`at` must be a Date, such as new Date(text).");
  if (height !== undefined) return (chain) => chain.stateAt(height);
  if (at !== undefined) return (chain) => chain.stateAtTime(at);
  return stale ? (chain) => chain.stale() : async (chain) => (await chain.newest()).state;
}
