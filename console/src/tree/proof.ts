// Draws a key's proof, from its leaf to the validators' signatures.
import type { View } from "quorate-verify";
import { type Content, el } from "../dom.js";
import { badge, count, hash, muted, time } from "../widgets.js";

export async function proof(key: string, view: View): Promise<Content> {
  const [{ leaf, forks, found }, names] = await Promise.all([view.path(key), view.validatorNames()]);
  const power = (validators: View["validators"]) => validators.reduce((sum, validator) => sum + validator.power, 0);
  const signed = power(view.validators.filter((validator) => validator.signed));
  const steps = forks.map(({ bit, side, siblingHash }, i) => {
    const pair = [own(forks[i + 1]?.hash ?? leaf.hash), muted("+"), el("span.box", hash(siblingHash))];
    return el("div.fork", el("span.muted.bit", `bit ${bit}`), side === "right" ? pair.reverse() : pair);
  });
  const voters = view.validators
    .map(({ publicKey, signed }) => ({ name: names.get(publicKey) ?? publicKey.slice(0, 12), signed }))
    .sort((one, other) => one.name.localeCompare(other.name));
  return el(
    "ol.ladder",
    { id: "proof" },
    rung(
      "Leaf",
      found ? "The key and its record, hashed." : "The key's bits lead to another key, so it has no leaf.",
      own(leaf.hash),
    ),
    rung(
      "Path",
      "Each hash is joined with the one beside it.",
      el("details", { open: forks.length <= 12 }, el("summary.muted", count(forks.length, "step")), steps.reverse()),
    ),
    rung("Root", `The state after block ${view.height}.`, own(view.root)),
    rung("Header", [`Header ${view.header.height} holds that root.`, el("br"), time(view.time)], own(view.header.hash)),
    rung(
      "Signatures",
      `${signed} of ${power(view.validators)} voting power signed that header. More than 2/3 must.`,
      el(
        "div.row",
        voters.map(({ name, signed }) => badge(signed ? "good" : "plain", `${signed ? "✓" : "–"} ${name}`)),
      ),
    ),
  );
}

function own(hex: string): HTMLElement {
  return el("span.box.own", hash(hex));
}

function rung(title: string, words: Content, drawing: Content): HTMLElement {
  return el("li", el("strong", title), el("p.muted", words), drawing);
}
