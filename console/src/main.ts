// Shows the section that the address names, and shows it anew when what may be believed has changed.
import { cases } from "./cases.js";
import { chain } from "./chain.js";
import { directory } from "./directory.js";
import { byId, type Content, el, fill } from "./dom.js";
import { logInFromAddress } from "./gateway.js";
import { showHeader } from "./header.js";
import { jobs } from "./jobs.js";
import { notify } from "./problems.js";
import { receipts } from "./receipts.js";
import { falseFrom, follow, isHalted, news, poll } from "./status.js";
import { tree } from "./tree/section.js";
import { learn, otherGenesis } from "./trust.js";

const SECTIONS = new Map<string, (parameters: URLSearchParams) => Content>(
  Object.entries({ tree, jobs, chain, cases, directory, receipts }),
);

/** These verify, which they cannot do while the gateway has no word of the chain that this browser trusts. */
const VERIFYING = ["tree", "jobs", "receipts"];

let shownUnder = "";
let wasFailing = false;

function show(): void {
  logInFromAddress();
  const [asked = "", parameters] = location.hash.slice(1).split("?");
  const name = SECTIONS.has(asked) ? asked : "tree";
  for (const tab of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  }
  const { status } = news;
  shownUnder = circumstances();
  showHeader(news);
  if (!status) return;
  fill(
    byId("section"),
    VERIFYING.includes(name) && otherGenesis(status)
      ? el("p.muted", "Nothing can be verified until this browser trusts the gateway's genesis.")
      : SECTIONS.get(name)?.(new URLSearchParams(parameters)),
  );
}

function circumstances(): string {
  return JSON.stringify(news.status?.chains.map((chain) => [chain.chain, falseFrom(chain), isHalted(chain)])) ?? "";
}

follow(document.body, ({ status, failure }) => {
  if (status) learn(status);
  if (wasFailing && !failure) notify("");
  wasFailing = Boolean(failure);
  if (circumstances() === shownUnder) showHeader(news);
  else show();
});
addEventListener("hashchange", (event) => {
  // A reload keeps the notice, which says why it was made.
  if (event.newURL) notify("");
  show();
});
show();
poll();
