// What stands above every section: the cluster's health, what is trusted, and the alerts.
import { GatewayError, trustFromGenesis } from "quorate-verify";
import { link, reload } from "./address.js";
import { byId, type Content, el, fill, refill } from "./dom.js";
import { bytesOfFile, fileInput } from "./files.js";
import { act, button, explain } from "./problems.js";
import {
  type Case,
  type ChainStatus,
  casesOf,
  conditionOf,
  falseFrom,
  isHalted,
  type News,
  type Status,
} from "./status.js";
import { otherGenesis, trustAnew, trusted } from "./trust.js";
import { badge, fingerprint, muted, plain } from "./widgets.js";

export function showHeader({ status, failure }: News): void {
  refill(
    byId("pulse"),
    failure ? badge("bad", isLocked(failure) ? "locked" : "no connection") : status && health(status),
    status && genesisButton(),
  );
  refill(byId("alerts"), failure ? failureAlert(failure) : status && alerts(status));
}

function isLocked(failure: Error): boolean {
  return failure instanceof GatewayError && failure.status === 401;
}

function health({ chains, cases }: Status): Content {
  const nodes = chains.flatMap((chain) => chain.nodes.map((node) => conditionOf(node, chain)));
  const well = nodes.filter((condition) => condition === "well").length;
  const [only, second] = chains;
  return [
    badge(well === nodes.length && cases.length === 0 ? "good" : "bad", `${well} of ${nodes.length} nodes well`),
    second
      ? muted(`${chains.length} shards`)
      : only?.height !== undefined && falseFrom(only) === undefined && muted(`height ${only.height}`),
  ];
}

function alert(...content: Content[]): HTMLElement {
  return el("div.alert", { role: "alert" }, content);
}

function failureAlert(failure: Error): HTMLElement {
  return alert(
    el("span", explain(failure)),
    isLocked(failure) && button("give-token", "Give the token", async () => undefined),
  );
}

function alerts(status: Status): Content {
  const other = otherGenesis(status);
  const accept = async () => {
    trustAnew(status.roots, false);
    reload();
    return "This browser now trusts the new genesis.";
  };
  return [
    other &&
      alert(
        el(
          "span",
          el("strong", "The gateway now serves another chain."),
          " That is expected after a recovery. Compare this fingerprint with the one that 'quorate status' prints: ",
          fingerprint(other.fingerprint),
        ),
        button("trust-new", "Trust this genesis", accept),
      ),
    status.chains.map(chainAlerts),
    status.judgeError && alert(el("span", `No verdict can be heard of just now. ${status.judgeError}`)),
  ];
}

function chainAlerts(chain: ChainStatus): Content {
  const subject = chain.shard ? `Shard ${chain.shard}` : "The chain";
  const from = falseFrom(chain);
  const headline = (found?: Case) =>
    from !== undefined
      ? `${subject} is false from height ${from} on.`
      : isHalted(chain)
        ? `${subject} has halted.`
        : found?.convicted.length
          ? "A node has signed something false."
          : "A dispute is open.";
  const cases = casesOf(chain).map((found) =>
    alert(
      el(
        "span",
        el("strong", headline(found)),
        found.convicted.length > 0 && ` The Judge has convicted ${found.convicted.map(plain).join(", ")}.`,
      ),
      el("a.strong", { href: link("cases", { id: found.id }) }, `See case ${found.id}`),
    ),
  );
  return [
    cases,
    cases.length === 0 &&
      from !== undefined &&
      alert(el("strong", headline()), el("a.strong", { href: link("cases") }, "See the cases")),
    chain.height === undefined &&
      from === undefined &&
      alert(
        el("span", el("strong", `${subject} is down.`), " None of its nodes answers."),
        el("a.strong", { href: link("chain") }, "See the nodes"),
      ),
  ];
}

function genesisButton(): HTMLElement {
  return el(
    "button.quiet",
    { id: "genesis", title: "The genesis that this browser trusts", onclick: showGenesis },
    "Genesis ",
    el("code", trusted().trust.fingerprint.slice(0, 8)),
  );
}

function showGenesis(): void {
  const dialog = byId<HTMLDialogElement>("trust");
  const { trust, fromFile } = trusted();
  const chooser = fileInput("genesis-file", ([file]) => {
    dialog.close();
    act(dialog, async () => {
      if (file) trustAnew(trustFromGenesis(await bytesOfFile(file)).roots, true);
      reload();
      return "This browser now trusts that genesis file.";
    });
  });
  fill(
    byId("trusted"),
    el("p", "This browser checks what it shows as verified against the genesis with this fingerprint:"),
    fingerprint(trust.fingerprint),
    el("p.muted", trust.roots.map((root) => plain(root.chain)).join(", ")),
    el(
      "p",
      fromFile
        ? "You gave it as a file."
        : "It is the one that this gateway named. Compare it with what 'quorate status' prints on a machine that you trust, or choose your own genesis file.",
    ),
    chooser,
  );
  dialog.showModal();
}
