// Shows the section that the address names, and tells it of the chain's progress.
import { cases } from "./cases.js";
import { chain } from "./chain.js";
import { directory } from "./directory.js";
import { api, badge, el, logIn, notify } from "./page.js";
import { receipts } from "./receipts.js";
import { tree } from "./tree.js";

const SECTIONS = new Map(Object.entries({ tree, chain, cases, directory, receipts }));
const POLL_MILLIS = 1500;

let status = { nodes: [] };
let shown = {};

/** Each section returns its element, and may return a function that takes each new status. */
function show() {
  const [, kind, secret] = location.hash.match(/^#(login|token)=(.*)/) ?? [];
  if (kind) {
    if (kind === "login") logIn(secret);
    else sessionStorage.token = secret;
    history.replaceState(null, "", "#tree");
  }
  const [asked, parameters] = location.hash.slice(1).split("?");
  const name = SECTIONS.has(asked) ? asked : "tree";
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  }
  notify("");
  shown = SECTIONS.get(name)(new URLSearchParams(parameters), show);
  document.querySelector("main").replaceChildren(shown.element);
  shown.update?.(status);
}

async function poll() {
  const pulse = document.querySelector("#pulse");
  try {
    status = await api("status");
    const well = status.nodes.filter((node) => !node.error).length;
    pulse.replaceChildren(
      el("span.muted", status.chain),
      badge(well === status.nodes.length ? "good" : "bad", `${well} of ${status.nodes.length} nodes`),
      el("span", status.height == null ? "" : `height ${status.height}`),
    );
    shown.update?.(status);
  } catch (error) {
    pulse.replaceChildren(badge("bad", error.message));
  }
  setTimeout(poll, POLL_MILLIS);
}

addEventListener("hashchange", show);
show();
poll();
