import { type Failure, reasonFor } from "../state/failure.js";

/** The gateway could not be reached, or answered with an error. That is its own word, and proves nothing. */
export class GatewayError extends Error {
  override readonly name = "GatewayError";

  constructor(
    message: string,
    /** The HTTP status, or 0 if no answer came. */
    readonly status: number,
    options?: ErrorOptions & { readonly reason?: string },
  ) {
    super(message, options);
    this.reason = options?.reason ?? message;
  }

  /** What the gateway itself gave as the reason, or else the same as the message. Show it only as text. */
  readonly reason: string;
}

/** A write that is proved to have changed nothing, and that never will. */
export class RejectedError extends Error {
  override readonly name = "RejectedError";
  /** One of the codes in docs/formats.md. */
  readonly code: number;
  /** It is missing if the state showed that the write must fail, so that it was never sent. */
  readonly id: string | undefined;

  constructor(failure: Pick<Failure, "code"> & Partial<Failure>, id?: string, cause?: unknown) {
    super(`The write changed nothing, because ${reasonFor(failure)}.${lastProblem(cause)}`, { cause });
    this.code = failure.code;
    this.id = id;
  }
}

/** A write was sent, and nothing proves what became of it. It may have run, or may still run. */
export class OutcomeUnknownError extends Error {
  override readonly name = "OutcomeUnknownError";

  constructor(
    /** Give this to `result` to settle the write. */
    readonly id: string,
    cause?: unknown,
  ) {
    super(`It is not known whether the write ${id} ran. Ask for its result later.${lastProblem(cause)}`, { cause });
  }
}

function lastProblem(cause: unknown): string {
  return cause instanceof Error ? ` ${cause.message}` : "";
}
