// Browses and edits the tree, at the newest height or an earlier one.
import { api, badge, card, count, el, hash, later, link, notify, time, value, write } from "./page.js";
import { proof } from "./proof.js";

const PAGE = 100;

export function tree(parameters, reload) {
  const key = parameters.get("key")?.replace(/^\/|\/$/g, "") || "/";
  const pinned = parameters.get("height");
  const place = { key, pinned, reload, to: (other) => link("tree", { key: other, height: pinned }) };
  // The first answer fixes the height, so that the whole page shows one state.
  const item = api("get", { key, height: pinned });
  const clock = heights(place, item);
  const element = el(
    "div",
    el("div.bar", crumbs(place), clock.element),
    later(
      item.then((found) =>
        el(
          "div.columns",
          el(
            "div.stack",
            children(place, found),
            key !== "/" && editor(place, found),
            !found.shards && history(place, found),
          ),
          card(["Proof", badge("good", "verified")], found.shards ? shards(found) : later(proof(key, found.height))),
        ),
      ),
    ),
  );
  return { element, update: clock.update };
}

/** The root of a tree with shards is proved once on each. */
function shards(found) {
  const row = (part) =>
    el("tr", el("td", `Shard ${part.shard}`), el("td", `height ${part.height}`), el("td", hash(part.proof)));
  return el("table", { id: "shards" }, el("tbody", found.shards.map(row)));
}

function crumbs({ key, to }) {
  const names = key === "/" ? [] : key.split("/");
  return el(
    "h1.crumbs",
    el("a", { href: to("/") }, "root"),
    names.flatMap((name, i) => [el("span.muted", "/"), el("a", { href: to(names.slice(0, i + 1).join("/")) }, name)]),
  );
}

function heights({ key, pinned, reload }, item) {
  const go = (event) => (location.hash = link("tree", { key, height: event.target.value || null }));
  const field = el("input.number", { type: "number", id: "height", min: 0, onchange: go, value: pinned ?? "" });
  const slider = el("input", {
    type: "range",
    ariaLabel: "Height",
    onchange: go,
    oninput: () => (field.value = slider.value),
  });
  const newest = () => (pinned ? location.assign(link("tree", { key })) : reload());
  const button = el("button", { onclick: newest }, pinned ? "Back to newest" : "Refresh");
  item.then(
    (found) => {
      if (found.shards) {
        field.disabled = slider.disabled = true;
        return;
      }
      slider.max = Math.max(slider.getAttribute("max"), found.height);
      field.value = slider.value = found.height;
    },
    () => {},
  );
  return {
    element: el("div.row", slider, el("label", "Height ", field), button),
    update: (status) => {
      if (status.height != null)
        Object.assign(slider, { min: status.firstHeight, max: Math.max(status.height, field.value) });
    },
  };
}

function children(place, found) {
  const rows = el("tbody");
  const more = el("button", { hidden: true }, "Show more");
  const load = async (after) => {
    const page = await api("ls", { key: place.key, height: found.height, limit: PAGE, after });
    rows.append(...page.items.map((item) => child(place, item)));
    more.hidden = !page.next;
    more.onclick = () => {
      more.hidden = true;
      load(page.next).catch((error) => notify(error.message, true));
    };
    return [el("table", { id: "children" }, rows), more];
  };
  return card(
    ["Keys", el("span.muted", found.children.toLocaleString("en"))],
    found.children ? later(load()) : el("p.muted", "It is proved that there are none here."),
    !place.pinned && adder(place),
  );
}

function child({ to }, item) {
  return el(
    "tr",
    el("td.name", el("a", { href: to(item.key) }, item.key.slice(item.key.lastIndexOf("/") + 1))),
    el("td.wide", item.absent ? "" : value(item)),
    el("td.muted", item.children ? count(item.children, "key") : ""),
  );
}

function adder(place) {
  const name = el("input", { id: "new-name", placeholder: "name", ariaLabel: "New key's name", required: true });
  const text = el("input.wide", { id: "new-value", placeholder: "value", ariaLabel: "New key's value" });
  const onsubmit = (event) => {
    event.preventDefault();
    const key = place.key === "/" ? name.value : `${place.key}/${name.value}`;
    change(
      place,
      event.target,
      "put",
      { key, value: text.value, ifAbsent: true },
      "That key has a value already. Open it to change that.",
    );
  };
  return el("form.row", { onsubmit }, name, text, el("button", { id: "add" }, "Add"));
}

function editor(place, found) {
  const { key, pinned } = place;
  // A text area would turn carriage returns into line feeds.
  const editable = found.valueBase64 == null && !found.value?.includes("\r");
  const text = el("textarea", {
    id: "value",
    ariaLabel: "Value",
    value: found.value ?? found.valueBase64 ?? "",
    placeholder: found.absent ? "Proved to have no value" : "",
    readOnly: Boolean(pinned) || !editable,
    spellcheck: false,
  });
  const stale = "Somebody changed this value since you read it, so nothing was written. Copy your text, and refresh.";
  const save = () =>
    change(
      place,
      actions,
      "put",
      { key, value: text.value, ...(found.absent ? { ifAbsent: true } : { ifValue: found.value }) },
      stale,
    );
  const remove = (recursive) =>
    confirm(`Delete ${key}${recursive ? " and every key beneath it" : ""}?`) &&
    change(place, actions, "del", { key, recursive });
  const actions = el(
    "div.row",
    !pinned && editable && el("button.primary", { id: "save", onclick: save }, "Save"),
    !pinned && !found.absent && el("button", { id: "delete", onclick: () => remove(false) }, "Delete value"),
    !pinned && found.children > 0 && el("button", { onclick: () => remove(true) }, "Delete subtree"),
    el("button", { onclick: () => receipt(key, found.height) }, "Download receipt"),
  );
  const facts = `${count(found.size ?? 0, "byte")}${found.valueBase64 ? " in base64" : ""}, written at height ${found.writtenAt}`;
  return card(["Value", !found.absent && el("span.muted", facts)], text, actions);
}

async function change({ reload }, controls, route, body, ifStale) {
  controls.inert = true;
  try {
    const written = await write(route, body);
    reload();
    notify(`Verified: written at height ${written.height}.`);
  } catch (error) {
    notify(error.status === 412 ? ifStale : error.message, true);
    controls.inert = false;
  }
}

async function receipt(key, height) {
  try {
    const answer = await api("get", { key, height, receipt: true });
    const href = URL.createObjectURL(new Blob([JSON.stringify(answer.receipt, null, 2)]));
    el("a", { href, download: `receipt-${height}.json` }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    notify(error.message, true);
  }
}

function history({ key }, found) {
  const recursive = Boolean(found.absent && found.children);
  const row = (change) =>
    el(
      "tr",
      el("td", el("a", { href: link("tree", { key: change.key, height: change.height }) }, `${change.height}`)),
      recursive && el("td.name", change.key),
      el("td.wide", value(change)),
      el("td", change.signer ? hash(change.signer) : el("span.muted", "unsigned")),
      el("td", time(change.time)),
    );
  const titles = ["Height", recursive && "Key", "Value", "Signer", "Block time"].filter(Boolean);
  const head = el(
    "thead",
    el(
      "tr",
      titles.map((title) => el("th.muted", title)),
    ),
  );
  const rows = api("history", { key, recursive, height: found.height, limit: 8 }).then(({ changes, earlierHeight }) => [
    el("table", { id: "history" }, changes.length > 0 && head, el("tbody", changes.slice(0, 20).map(row))),
    (earlierHeight > 0 || changes.length > 20) &&
      el("p.muted", "These are the newest. Move back in height for earlier ones."),
    !earlierHeight && !changes.length && el("p.muted", "It is proved that there were none."),
  ]);
  return card(recursive ? "Changes beneath" : "Changes", later(rows));
}
