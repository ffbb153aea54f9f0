// What every section shares: building elements, and calling the gateway.

/** Makes an element, as in el("p.muted", "text"). Strings become text nodes, never markup. */
export function el(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const part of parts.flat()) {
    if (part instanceof Node || typeof part === "string") element.append(part);
    else if (part) Object.assign(element, part);
  }
  return element;
}

export function query(parameters) {
  return new URLSearchParams(
    Object.entries(parameters).flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value])),
  );
}

export function link(section, parameters) {
  return `#${section}?${query(parameters)}`;
}

export function hash(hex) {
  return el("code.hash", { title: hex }, hex.slice(0, 12));
}

export function badge(tone, text) {
  return el(`span.badge.${tone}`, text);
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function time(iso) {
  return el("time.muted", { title: iso }, new Date(iso).toLocaleString());
}

export function card(title, ...body) {
  return el("section.card", el("h2", title), ...body);
}

/** Shows a value as the API gives it, cut to a line. */
export function value(item) {
  if (item.absent) return el("span.muted", "no value");
  if (item.deleted) return el("span.muted", "deleted");
  if (item.value === "") return el("span.muted", "empty");
  if (item.value != null) return el("code.value", item.value.slice(0, 200) + (item.value.length > 200 ? "…" : ""));
  return el("span.muted", count(item.size ?? atob(item.valueBase64).length, "byte"));
}

export function problem(error) {
  return el("p.problem", { role: "alert" }, error.message);
}

/** Returns a placeholder that is replaced when its content has been fetched. */
export function later(content) {
  const holder = el("div", el("p.muted", "Verifying…"));
  content.then(
    (parts) => holder.replaceChildren(...[parts].flat().filter(Boolean)),
    (error) => holder.replaceChildren(problem(error)),
  );
  return holder;
}

export function notify(text, failed) {
  Object.assign(document.querySelector("#notice"), {
    textContent: text,
    hidden: !text,
    className: failed ? "problem" : "done",
  });
}

/** Trades the code in the link that the gateway printed for a session. */
export function logIn(code) {
  unlocking = call("login", {}, { method: "POST", body: JSON.stringify({ code }) }).then(
    (answer) => (sessionStorage.token = answer.session),
    // A link that has been used leaves the way of typing the token.
    () => {},
  );
}

/** Calls the API, and asks for the token if the gateway wants one. */
export async function api(route, parameters = {}, request = {}) {
  await unlocking;
  const shown = sessionStorage.token;
  try {
    return await call(route, parameters, request);
  } catch (error) {
    const writes = request.method === "POST";
    if (error.status !== 401 || (declined && !writes)) throw error;
    // Requests that fail together share one question.
    if (sessionStorage.token === shown && !document.querySelector("#unlock").open) unlocking = askForToken();
    await unlocking;
    if (declined) throw writes ? new Error("Nothing was done, as no token was given.") : error;
    return api(route, parameters, request);
  }
}

export function write(route, body) {
  return api(route, {}, { method: "POST", body: JSON.stringify(body) });
}

let unlocking;
let declined = false;

async function askForToken() {
  const dialog = document.querySelector("#unlock");
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  declined = !dialog.returnValue;
  if (!declined) sessionStorage.token = dialog.querySelector("input").value.trim();
}

/** A proved absence is an answer, and not an error. */
async function call(route, parameters, request) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(sessionStorage.token ?? "")}` };
  const response = await fetch(`v1/${route}?${query(parameters)}`, { ...request, headers }).catch(() => {
    throw new Error("The gateway does not answer.");
  });
  const answer = await response.json();
  if (response.ok || (response.status === 404 && answer.proof)) return answer;
  throw Object.assign(new Error(answer.error), { status: response.status });
}
