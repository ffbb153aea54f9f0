import { InputError } from "../errors.js";
import { Code } from "../state/failure.js";
import { type AppliedWrite, describeOutcome, type StepResult, stepResults } from "../state/writes.js";
import { Draft } from "./draft.js";
import { seal } from "./envelope.js";
import { RejectedError } from "./errors.js";
import { estimateFuel, moreFuel } from "./fuel.js";
import type { LightClient } from "./light-client.js";
import { checkOptions } from "./options.js";
import { preflight } from "./preflight.js";
import type { Router } from "./router.js";
import { settle } from "./settlement.js";
import type { Signer } from "./signer.js";
import type { Transaction } from "./transaction.js";

const MIN_LIFETIME_SECONDS = 2;
const MAX_LIFETIME_SECONDS = 540;

/** An idle chain can take 25 s to sign a header whose time is past an expiry. */
const WAIT_FOR_EXPIRY_MS = 30_000;

/** A write that is proved to have been applied. */
export interface WriteResult extends AppliedWrite {
  readonly chain: string;
  readonly shard: number;
  /** One for each step of the branch that ran. */
  readonly values: readonly StepResult[];
}

/** Signs transactions with the user's own key, and settles each by proof. */
export class Writer {
  readonly #router: Router;
  readonly #signer: Signer | undefined;
  readonly #lifetimeSeconds: number;

  constructor(router: Router, signer: Signer | undefined, timeoutMs: number) {
    this.#router = router;
    this.#signer = signer;
    this.#lifetimeSeconds = Math.min(Math.max(Math.ceil(timeoutMs / 1000), MIN_LIFETIME_SECONDS), MAX_LIFETIME_SECONDS);
  }

  async write(transaction: Transaction): Promise<WriteResult> {
    const signer = this.#signer;
    if (signer === undefined) throw new InputError("This client has no signer, so it can only read.");
    checkOptions(transaction, ["conditions", "steps", "otherwise", "requestId", "shard", "lend", "code"]);
    const draft = new Draft(transaction);
    const meantCode = new Map(Object.entries(transaction.code ?? {}));
    const chain = await this.#chainFor(draft, transaction.shard);

    for (let fuel = estimateFuel(draft); ; ) {
      const { state, clock } = await chain.newest();
      const code = await chain.run(preflight(state, draft, signer.publicKey, meantCode));
      const command = { ...draft.command, fuel: BigInt(fuel), code };
      const envelope = await seal(command, state.chain, clock / 1000n + BigInt(this.#lifetimeSeconds), signer);
      const { record, outcome } = await settle(chain, envelope, 1000 * this.#lifetimeSeconds + WAIT_FOR_EXPIRY_MS);

      const write = describeOutcome(envelope.id, record, outcome);
      if (write.status === "applied") {
        return { ...write, chain: state.chain, shard: state.shard, values: stepResults(command, outcome) };
      }
      const more = write.failure.code === Code.outOfFuel ? moreFuel(fuel) : undefined;
      if (more === undefined) throw new RejectedError(write.failure, write.id);
      fuel = more;
    }
  }

  async #chainFor({ paths }: Draft, shard: number | undefined): Promise<LightClient> {
    const router = this.#router;
    const fixed = router.fixedChain(shard ?? (paths.length === 0 ? router.anyShard : undefined));
    return fixed ?? (await router.locate(paths, async (chain) => (await chain.newest()).state)).chain;
  }
}
