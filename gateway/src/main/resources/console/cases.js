// Lists the Judge's cases, and shows one once the gateway has verified its verdict.
import { api, badge, card, el, hash, later, link, value } from "./page.js";

export function cases(parameters) {
  const listed = api("cases").then((answer) => answer.cases.reverse());
  const chosen = listed.then((all) => parameters.get("id") ?? all[0]?.id);
  const list = listed.then((all) =>
    all.length
      ? el("table", { id: "cases" }, el("tbody", all.map(row)))
      : el("p.muted", "The Judge has no case on this chain."),
  );
  const detail = chosen.then(
    (id) => id && verdict(id),
    () => null,
  );
  return {
    element: el("div.stack", card(["Cases", el("span.muted", "the Judge's word")], later(list)), later(detail)),
  };
}

function names(list) {
  return list.length ? list.join(", ") : "nobody";
}

function row(found) {
  return el(
    "tr",
    el("td", el("a", { href: link("cases", { id: found.id }) }, `Case ${found.id}`)),
    el("td", badge(found.status === "open" ? "bad" : "plain", `${found.status}`)),
    el("td", `${found.kind}`),
    el("td.muted", `height ${found.height}`),
    el("td.wide", `Convicted: ${names(found.convicted)}`),
  );
}

async function verdict(id) {
  const { verdict: found, finding, signers, differences } = await api("case", { id });
  const wrong = found.wrong ?? [];
  const side = (outputs) =>
    el(
      "div",
      hash(outputs.appHash),
      el("span.muted", ` by ${names([...new Set([...outputs.signedBy, ...outputs.claimedBy])].sort())}`),
    );
  const pair = (label, right, other) => el("tr", el("td.name", label), el("td.right", right), el("td.wrong", other));
  return card(
    [`Case ${id}: ${found.kind} at height ${found.height}`, badge("good", "verified")],
    el("p", finding),
    el("p", el("strong", `Convicted: ${names(found.convicted)}`)),
    found.convicted.length > 0 &&
      el(
        "p.muted",
        "The keys are proved. Their names are the disputed chain's, so compare them with your genesis: ",
        Object.entries(signers).map(([key, name]) => el("span", ` ${name} `, hash(key))),
      ),
    found.silent?.length > 0 && el("p", `Silent, by the reporters' word: ${names(found.silent)}`),
    found.job && el("p", "Disputed job: ", el("code", found.job.id), ", of ", el("code", found.job.function)),
    found.differingCommand && el("p", "First differing command: ", el("code", found.differingCommand.text)),
    wrong.length > 0 &&
      el(
        "table.sides",
        { id: "differences" },
        el("thead", el("tr", el("th"), el("th", "Right"), el("th", "Wrong"))),
        el(
          "tbody",
          pair(el("span.muted", "App hash"), side(found.right), wrong.map(side)),
          differences.map((difference) => pair(difference.key, value(difference.right), value(difference.wrong))),
        ),
      ),
  );
}
