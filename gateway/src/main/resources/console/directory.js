// Searches the directory, and lists what the nodes say of themselves.
import { api, badge, card, count, el, hash, later, link } from "./page.js";

const ENDS = {
  complete: "The search was complete.",
  limit: "There may be more.",
  expired: "The search ran out of time.",
  partial: "A part of the directory did not answer.",
};

export function directory(parameters) {
  const asked = parameters.get("terms") ?? "";
  const field = el("input.wide", {
    id: "terms",
    value: asked,
    placeholder: "chain=shard-2 diskSpace>10G",
    ariaLabel: "Conditions",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = link("directory", { terms: field.value });
  };
  const found = api("directory", { term: asked.split(" ").filter(Boolean) }).then(({ nodes, end }) => [
    el("p.muted", `${count(nodes.length, "node")}. ${ENDS[end]}`),
    el("table", { id: "found" }, el("tbody", nodes.map(row))),
  ]);
  const search = el("form.row", { onsubmit }, field, el("button", "Find"));
  return { element: card(["Directory", badge("plain", "hints, not proved")], search, later(found)) };
}

function row({ key, records }) {
  const { endpoint, ...rest } = records;
  const facts = Object.entries(rest).map(([name, value]) => el("span", el("span.muted", ` ${name} `), value));
  return el("tr", el("td", hash(key)), el("td.name", endpoint ?? ""), el("td", facts));
}
