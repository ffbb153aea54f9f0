// Checks one receipt in the browser, and says what it proves.
import { OtherDocumentError, RefusedError, type VerifyOptions, verifyReceipt } from "quorate-verify";
import { el } from "./dom.js";
import { bytesOfFile } from "./files.js";
import { badge, card, muted } from "./widgets.js";

export async function receiptCard(file: File, options: VerifyOptions): Promise<HTMLElement> {
  const list = (sentences: readonly string[]) =>
    el(
      "ul",
      sentences.map((sentence) => el("li", sentence)),
    );
  try {
    const { proved, assumed } = verifyReceipt(await bytesOfFile(file), options);
    return card(
      [file.name, badge("good", "verified")],
      el("h3", "What it proves"),
      list(proved),
      el("h3", "What that rests on"),
      list(assumed),
    );
  } catch (error) {
    const reason = el("p", (error as Error).message);
    if (error instanceof OtherDocumentError) {
      return card(
        [file.name, badge("bad", "not of this document")],
        reason,
        el("p", "See that you chose the right document. A change to one byte makes it another."),
      );
    }
    return error instanceof RefusedError
      ? card(
          [file.name, badge("bad", "refused")],
          reason,
          el("p", adviceOn(error)),
          muted(`The rule that it breaks is ${error.rule}.`),
        )
      : card(
          [file.name, badge("warn", "cannot be checked")],
          reason,
          el("p", "That does not show it to be false. See that it is the right file."),
        );
  }
}

function adviceOn({ rule }: RefusedError): string {
  if (rule === "SAME_CHAIN")
    return "It may be sound, but not by this genesis. Ask for the genesis of the chain that it names.";
  if (rule === "NOT_CONVICTED") return "Do not rely on it. Ask for a new receipt from the chain that has taken over.";
  return "Do not rely on it. If no program has changed the file on its way to you, ask its sender to explain.";
}
