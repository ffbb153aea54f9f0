// Checks receipts that are dropped on the page, or chosen. It asks the gateway nothing.
import { type Content, el } from "./dom.js";
import { acceptDrops, fileInput } from "./files.js";
import { receiptCard } from "./receipt-card.js";
import { verifyOptions } from "./trust.js";
import { muted } from "./widgets.js";

export function receipts(): Content {
  const outcome = el("div.stack", { id: "outcome" });
  const take = async (files: Iterable<File>) =>
    outcome.prepend(...(await Promise.all([...files].map((file) => receiptCard(file, verifyOptions())))));
  const chooser = Object.assign(fileInput("receipt", take), { multiple: true });
  const target = el(
    "label.drop",
    el("strong", "Drop receipts here"),
    muted("This browser checks them against the genesis that it trusts."),
    chooser,
  );
  acceptDrops(chooser, take);
  return el(
    "div.stack",
    target,
    outcome,
    el(
      "p.muted",
      "To check a document too, or for somebody without access here, there is ",
      el("a", { href: "verify.html" }, "a page that works offline"),
      ". You can ",
      el("a", { href: "verify.html", download: "verify.html" }, "save it"),
      " and pass it on.",
    ),
  );
}
