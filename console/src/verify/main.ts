// The page verify.html, which checks receipts with no network.
import { trustFromGenesis } from "quorate-verify";
import { byId, el } from "../dom.js";
import { acceptDrops, bytesOfFile } from "../files.js";
import { receiptCard } from "../receipt-card.js";
import { card, fingerprint } from "../widgets.js";

const inputs = {
  receipt: byId<HTMLInputElement>("receipt"),
  genesis: byId<HTMLInputElement>("genesis"),
  document: byId<HTMLInputElement>("document"),
  verdict: byId<HTMLInputElement>("verdict"),
};
const outcome = byId("outcome");
let latest: unknown;

function chosen(input: HTMLInputElement): File[] {
  return [...(input.files ?? [])];
}

async function check(): Promise<Node[]> {
  const [genesis] = chosen(inputs.genesis);
  const [document] = chosen(inputs.document);
  const receipts = chosen(inputs.receipt);
  if (!genesis || receipts.length === 0) {
    return [el("p.muted", `Choose ${receipts.length === 0 ? "a receipt" : "the genesis"} to go on.`)];
  }
  const trust = trustFromGenesis(await bytesOfFile(genesis));
  const options = {
    trust,
    verdicts: await Promise.all(chosen(inputs.verdict).map(bytesOfFile)),
    document: document && (await bytesOfFile(document)),
  };
  return [
    ...(await Promise.all(receipts.map((receipt) => receiptCard(receipt, options)))),
    card(
      "The genesis that you chose",
      el("p", "Ask one of the validators to read you the fingerprint of theirs. It must be the same as this one:"),
      fingerprint(trust.fingerprint),
    ),
  ];
}

/** An outcome is never left beside other files than those that it is of. */
async function show(): Promise<void> {
  outcome.replaceChildren(el("p.muted", "Checking…"));
  const turn = check().catch((error: Error) => [
    el("p.problem", { role: "alert" }, `Nothing was checked. ${error.message} See that each file is in its own box.`),
  ]);
  latest = turn;
  const parts = await turn;
  if (latest === turn) outcome.replaceChildren(...parts);
}

for (const input of Object.values(inputs)) {
  input.onchange = show;
  acceptDrops(input, (files) => {
    input.files = files;
    show();
  });
}
byId("clear").onclick = () => {
  for (const input of Object.values(inputs)) input.value = "";
  show();
};
show();
