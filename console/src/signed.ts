// Has the gateway sign a write or make a receipt, and believes only what that receipt proves.
import {
  GatewayError,
  type PartStatement,
  partsOf,
  RefusedError,
  reasonFor,
  verifyReceipt,
  type WriteFact,
} from "quorate-verify";
import { download } from "./files.js";
import { type Parameters, request } from "./gateway.js";
import { verifyOptions } from "./trust.js";
import { newestViews } from "./views.js";
import { plain } from "./widgets.js";

export type Applied = Extract<WriteFact, { status: "applied" }>;

/** Sends a write. It returns only if the receipt shows the write that was meant, and that it ran after this call. */
export async function write(route: string, body: object, isMeant: (write: Applied) => boolean): Promise<Applied> {
  const before = await newestViews();
  const answer = await request(route, { receipt: true }, body).catch((error: GatewayError) => {
    if (error.status !== 0 && error.status !== 504) throw error;
    throw new Error(
      "No answer came, so it is not known whether that was written. Refresh, and look at its changes before you try again.",
    );
  });
  const { statement } = verifyReceipt(answer, verifyOptions());
  if (statement.kind === "write" && (statement.status === "applied" || statement.status === "rejected")) {
    const ranAt = statement.firstHeight ?? statement.height;
    if (!before.some((view) => view.chain === statement.chain && view.height < ranAt))
      throw new RefusedError("FOLLOWS_FROM_EVIDENCE", "Its receipt is of a write from before yours.");
    if (statement.status === "rejected")
      throw new Error(
        `The write ${plain(statement.command.slice(0, 200))} was rejected and changed nothing, because ${reasonFor(statement.failure)}.`,
      );
    if (isMeant(statement)) return statement;
  }
  throw new RefusedError("FOLLOWS_FROM_EVIDENCE", "Its receipt is of another write than yours.");
}

export function isStale(error: unknown): boolean {
  return error instanceof GatewayError && error.status === 412;
}

/** Saves the receipt of a read, once it has verified and is of what was asked. */
export async function saveReceipt(
  route: string,
  parameters: Parameters,
  name: readonly (string | number)[],
  isMeant: (part: PartStatement) => boolean,
): Promise<undefined> {
  const { receipt } = JSON.parse(await request(route, { ...parameters, receipt: true }));
  const file = JSON.stringify(receipt, null, 2);
  if (!partsOf(verifyReceipt(file, verifyOptions()).statement).some(isMeant)) {
    throw new RefusedError("FOLLOWS_FROM_EVIDENCE", "Its receipt is of something else than what was asked for.");
  }
  download(["receipt", ...name], ".json", file);
}
