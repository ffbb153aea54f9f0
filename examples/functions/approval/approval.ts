// A document that counts only once two parties have approved the same text.
//
//   approval("propose", "ID", "TEXT", "OTHER")  the caller approves TEXT, and asks the public key OTHER to
//   approval("approve", "ID", "TEXT")           OTHER approves it. It is then at docs/ID, and final
//   approval("withdraw", "ID")                  either party drops a proposal that is still open
import { arg, caller, del, fail, get, height, next, put, result } from "../quorate";

function check(holds: bool, otherwise: string): void {
  if (!holds) fail(otherwise);
}

function need(index: i32, what: string): string {
  const given = arg(index);
  check(given != null && given != "", "Give " + what + ".");
  return given!;
}

function isPublicKey(text: string): bool {
  for (let i = 0; i < text.length; i++) {
    if (!"0123456789abcdef".includes(text.charAt(i))) return false;
  }
  return text.length == 64;
}

export function run(): void {
  const action = need(0, "propose, approve or withdraw");
  const id = need(1, "the document's id");
  check(!id.includes("/"), "An id has no slash.");
  const document = "docs/" + id;
  const draft = document + "/draft";
  const parties = document + "/parties";
  const own = parties + "/" + caller()!;
  check(get(document) == null, "That document is final.");

  if (action == "propose") {
    const other = need(3, "the other party's public key");
    check(isPublicKey(other) && other != caller(), "The other party must be another public key, in lower case.");
    check(get(draft) == null, "That id has an open proposal.");
    put(draft, need(2, "the text"));
    put(own, "approved at " + height().toString());
    put(parties + "/" + other, "asked");
    result("proposed");
  } else if (action == "approve") {
    const text = need(2, "the text that you approve");
    check(get(own) == "asked", "Your approval is not asked for.");
    check(get(draft) == text, "That is not the proposed text.");
    put(own, "approved at " + height().toString());
    put(document, text);
    del(draft);
    result("final");
  } else {
    check(action == "withdraw", "Give propose, approve or withdraw.");
    check(get(own) != null, "You are no party to that document.");
    for (let party = next(parties, ""); party != null; party = next(parties, party!)) {
      del(parties + "/" + party);
    }
    del(draft);
    result("withdrawn");
  }
}
