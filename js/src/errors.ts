/** The rules that evidence can break. docs/trust.md says when each holds. */
export type Rule =
  | "WELL_FORMED"
  | "SAME_CHAIN"
  | "ASKED_HEIGHT"
  | "KNOWN_VALIDATORS"
  | "COMMIT_MATCHES_HEADER"
  | "ONE_VOTE_EACH"
  | "QUORUM"
  | "FRESH"
  | "NOT_CONVICTED"
  | "FOLLOWS_FROM_EVIDENCE"
  | "PROOF_ROOT"
  | "PROOF_COMPLETE"
  | "OWNED"
  | "ATTACHMENT";

/** The evidence breaks a rule, so nothing that it claims may be believed. */
export class RefusedError extends Error {
  override readonly name = "RefusedError";

  constructor(
    readonly rule: Rule,
    message: string,
  ) {
    super(message);
  }
}

/** The receipt is sound, but it is not of the document that was given with it. */
export class OtherDocumentError extends RefusedError {
  constructor() {
    super("FOLLOWS_FROM_EVIDENCE", "The receipt is sound, but it shows no key that holds this document.");
  }
}

/** No check was possible, as with a file that is no receipt or is of a later version. That does not show it false. */
export class UncheckableError extends Error {
  override readonly name = "UncheckableError";
}

/** A request that cannot be made as it stands, such as one with a malformed key. It has changed nothing. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** Refuses the evidence unless the condition holds. */
export function demand(condition: boolean, rule: Rule, message: string): asserts condition {
  if (!condition) throw new RefusedError(rule, message);
}
