// Draws a key's proof, from its leaf to the validators' signatures.
import { api, badge, el, hash, time } from "./page.js";

export async function proof(key, height) {
  const { leaf, steps, header, validators, proof: root } = await api("proof", { key, height });
  const power = (list) => list.reduce((sum, validator) => sum + validator.power, 0);
  const signed = power(validators.filter((validator) => validator.signed));
  const other = leaf.path ?? "a record of the system";
  const hashes = [leaf.hash, ...steps.map((step) => step.hash)];
  return el(
    "ol.ladder",
    { id: "proof" },
    rung(
      "Leaf",
      leaf.isAsked ? "The key and its record, hashed." : `The key's bits lead to ${other}, so the key has no leaf.`,
      own(leaf.hash),
    ),
    steps.map((step, i) => fork(step, hashes[i])),
    rung("Root", `The state after block ${height}.`, own(root)),
    rung("Header", [`Header ${header.height} holds that root.`, el("br"), time(header.time)], own(header.hash)),
    rung(
      "Signatures",
      `${signed} of ${power(validators)} voting power signed that header. More than 2/3 must.`,
      el(
        "div.row",
        validators.map((validator) =>
          badge(validator.signed ? "good" : "plain", `${validator.signed ? "✓" : "–"} ${validator.name}`),
        ),
      ),
    ),
  );
}

function own(hex) {
  return el("span.box.own", hash(hex));
}

function rung(title, words, drawing) {
  return el("li.major", el("strong", title), el("p.muted", words), drawing);
}

function fork(step, below) {
  const sides = [own(below), el("span.muted", "+"), el("span.box", hash(step.beside))];
  return el("li.fork", el("span.muted.bit", `bit ${step.bit}`), step.fromRight ? sides.reverse() : sides);
}
