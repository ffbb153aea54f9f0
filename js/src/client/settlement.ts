import { Code } from "../state/failure.js";
import { type Recorded, readFate, type UnrecordedWrite } from "../state/writes.js";
import type { Envelope } from "./envelope.js";
import { OutcomeUnknownError, RejectedError } from "./errors.js";
import type { LightClient } from "./light-client.js";
import { pause } from "./pause.js";

/** A node may take an envelope and drop it. The gateway hands a repeat to another. */
const RESEND_MS = 2000;

/**
 * Sends an envelope, and waits for the proof of its record or of its expiry. Once it has left this client, whoever
 * has it can still submit it. So no error settles anything, and each is kept only to explain a bad end.
 */
export async function settle(chain: LightClient, { id, bytes }: Envelope, patienceMs: number): Promise<Recorded> {
  const deadline = performance.now() + patienceMs;
  let sendAt = 0;
  let searchedHeight = 0;
  let problem: unknown;

  async function send(): Promise<void> {
    await chain.send(bytes);
    sendAt = performance.now() + RESEND_MS;
    problem = undefined;
  }

  async function search(): Promise<Recorded | UnrecordedWrite | undefined> {
    const state = await chain.stale();
    if (state.height === searchedHeight) return undefined;
    const fate = await chain.run(readFate(state, id));
    searchedHeight = state.height;
    return fate;
  }

  function remember(error: unknown): undefined {
    problem = error;
  }

  for (let attempts = 0; performance.now() < deadline; attempts++) {
    if (performance.now() >= sendAt) await send().catch(remember);
    await pause(attempts);
    const fate = await search().catch(remember);
    if (fate && "record" in fate) return fate;
    if (fate?.status === "never") throw new RejectedError({ code: Code.expired }, String(id), problem);
    if (fate?.status === "too long ago") break;
  }
  throw new OutcomeUnknownError(`${id}@${chain.root.chain}`, problem);
}
