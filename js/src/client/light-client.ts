import { randomBytes } from "@noble/hashes/utils.js";
import { claimedHeader } from "../chain/light-block.js";
import { shardOf } from "../chain/shard.js";
import type { TrustRoot } from "../chain/trust.js";
import { ValidatorHistory } from "../chain/validator-history.js";
import { demandNotConvicted, type Verdict } from "../chain/verdict.js";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { demand, InputError } from "../errors.js";
import type { LightBlock } from "../generated/quorate/engine_pb.js";
import type { Reading } from "../state/reading.js";
import { type PageQuery, type VerifiedPage, verifyPage } from "../trie/page.js";
import { GatewayError } from "./errors.js";
import type { Gateway } from "./gateway.js";
import { proveNewest } from "./read-index.js";
import { Relay } from "./relay.js";

const NONCE_BYTES = 32;
const PRUNED = 410;

/** A state that is proved to be the newest, and the validators' time then, in milliseconds since 1970. */
export interface Newest {
  readonly state: VerifiedHeader;
  readonly clock: bigint;
}

/** Fetches the headers and proofs of one chain, and gives out only those that verify. */
export class LightClient {
  readonly root: TrustRoot;
  readonly shard: number;
  readonly #relay: Relay;
  readonly #validators: ValidatorHistory;
  readonly #verdicts: Verdict[] = [];
  #highest: VerifiedHeader | undefined;

  constructor(root: TrustRoot, gateway: Gateway) {
    this.root = root;
    this.shard = shardOf(root.chain);
    this.#relay = new Relay(gateway, this.shard);
    this.#validators = new ValidatorHistory(root);
  }

  addVerdict(verdict: Verdict): void {
    this.#verdicts.push(verdict);
  }

  async newest(): Promise<Newest> {
    const nonce = randomBytes(NONCE_BYTES);
    const claim = await this.#relay.newest(nonce);
    const header = await this.#verify(claim.header);
    const clock = proveNewest(header, claim, nonce);
    return { state: this.#neverBack(header), clock };
  }

  /** The highest state that the gateway shows. Nothing proves that there is no later one. */
  async stale(): Promise<VerifiedHeader> {
    return this.#neverBack(await this.#verify(await this.#relay.header()));
  }

  async stateAt(height: number): Promise<VerifiedHeader> {
    if (!Number.isSafeInteger(height) || height < this.root.height - 1) {
      throw new InputError(`A height must be a whole number from ${this.root.height - 1} on, where trust begins.`);
    }
    const block = await this.#relay.header(height + 1);
    demand(
      claimedHeader(block).height === BigInt(height + 1),
      "ASKED_HEIGHT",
      `The gateway was asked for the header of block ${height + 1}, and gave another.`,
    );
    return this.#verify(block);
  }

  /** Bisects the headers for the last state at or before a moment, which its own header and the next then prove. */
  async stateAtTime(moment: Date): Promise<VerifiedHeader> {
    if (Number.isNaN(moment.getTime())) throw new InputError("The moment to read at is not a valid date.");
    const { state: newest } = await this.newest();
    if (newest.stateTime <= moment.getTime()) return newest;

    // The search ends with what it met at `low`. Pruning removes the oldest heights, so those count as too early.
    let found: VerifiedHeader | Error = new InputError(`The chain has no state as old as ${moment.toISOString()}.`);
    let low = this.root.height - 2;
    let high = newest.stateHeight;
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      const state = await this.stateAt(middle).catch(keepIfPruned);
      if (state instanceof Error || state.stateTime <= moment.getTime()) [low, found] = [middle, state];
      else high = middle;
    }
    if (found instanceof Error) throw found;
    return found;
  }

  /** Meets the needs of a reading by asking the gateway. */
  async run<Answer>(reading: Reading<Answer>): Promise<Answer> {
    let step = reading.next();
    while (!step.done) {
      const need = step.value;
      step = reading.next(await ("page" in need ? this.#page(need.page) : this.stateAt(need.stateHeight)));
    }
    return step.value;
  }

  /** That the gateway takes an envelope proves nothing, and neither does a refusal. */
  send(envelope: Uint8Array): Promise<void> {
    return this.#relay.envelope(envelope);
  }

  async #page(query: PageQuery): Promise<VerifiedPage> {
    const proof = await this.#relay.page(query);
    // A verdict may have come since the header of this state was verified.
    demandNotConvicted(this.#verdicts, this.root.chain, query.trie.height + 1);
    return verifyPage(proof, query);
  }

  async #verify(block: LightBlock): Promise<VerifiedHeader> {
    const { chainId, height } = claimedHeader(block);
    if (chainId === this.root.chain && !this.#validators.expects(block)) {
      this.#validators.follow(await this.#relay.handovers(height), height);
    }
    const header = this.#validators.verify(block);
    demandNotConvicted(this.#verdicts, header.chain, header.height);
    header.demandKnownRules();
    if (header.height > (this.#highest?.height ?? 0)) this.#highest = header;
    return header;
  }

  /** An honest gateway may turn to a node that lags, so a lower header is no lie. The highest one seen serves instead. */
  #neverBack(header: VerifiedHeader): VerifiedHeader {
    const highest = this.#highest ?? header;
    demandNotConvicted(this.#verdicts, highest.chain, highest.height);
    return highest;
  }
}

function keepIfPruned(error: unknown): GatewayError {
  if (error instanceof GatewayError && error.status === PRUNED) return error;
  throw error;
}
