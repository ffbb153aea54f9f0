// Checks a receipt that is dropped on the page, or chosen.
import { api, badge, card, el, later } from "./page.js";

export function receipts() {
  const outcome = el("div", { id: "outcome" });
  const take = (file) => file && outcome.replaceChildren(later(check(file)));
  const chooser = el("input", {
    type: "file",
    id: "receipt",
    onchange: () => take(chooser.files[0]),
    onclick: () => (chooser.value = ""),
  });
  const target = el(
    "label.drop",
    el("strong", "Drop a receipt here"),
    el("span.muted", "The gateway checks it without asking any node."),
    chooser,
  );
  const over = (event, isOver) => {
    event.preventDefault();
    target.classList.toggle("over", isOver);
  };
  target.ondragover = (event) => over(event, true);
  target.ondragleave = (event) => over(event, false);
  target.ondrop = (event) => {
    over(event, false);
    take(event.dataTransfer.files[0]);
  };
  return { element: el("div.stack", target, outcome) };
}

async function check(file) {
  const list = (sentences) =>
    el(
      "ul",
      sentences.map((sentence) => el("li", sentence)),
    );
  try {
    const { proved, assumed } = await api("verify", {}, { method: "POST", body: file });
    return card(
      [file.name, badge("good", "verified")],
      el("h3", "Proved"),
      list(proved),
      el("h3", "Assumed"),
      list(assumed),
    );
  } catch (error) {
    return card([file.name, badge("bad", "not verified")], el("p", error.message));
  }
}
