// Builds elements, and replaces them without taking the keyboard's focus away.

export type Content = Node | string | false | null | undefined | readonly Content[];

type TagOf<Name> = Name extends `${infer Tag}.${string}` ? Tag : Name;
type ElementOf<Name> = TagOf<Name> extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[TagOf<Name>] : never;

/** Makes an element, as in el("p.muted", "text"). Strings become text nodes, and never markup. */
export function el<Name extends string>(name: Name, ...parts: (Content | Partial<ElementOf<Name>>)[]): ElementOf<Name> {
  const [tag = "", ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const part of parts) {
    if (part instanceof Node || typeof part === "string" || Array.isArray(part)) element.append(...nodesOf(part));
    else if (part) Object.assign(element, part);
  }
  return element as ElementOf<Name>;
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

/** What had the focus when it was replaced. Its successor may come only once an answer has been verified. */
let lostFocus: string | undefined;

/** Replaces an element's content. If that takes the focus away, the same control in the new content gets it. */
export function fill(holder: Element, ...content: Content[]): void {
  const focused = document.activeElement;
  if (focused && holder.contains(focused)) lostFocus = identityOf(focused);
  else if (focused !== document.body) lostFocus = undefined;
  holder.replaceChildren(...nodesOf(content));
  const controls = lostFocus ? holder.querySelectorAll<HTMLElement>("a, button, input, textarea") : [];
  [...controls].find((control) => identityOf(control) === lostFocus)?.focus({ preventScroll: true });
}

/** As `fill`, but leaves content that would look the same as it is, so that a selection in it stays too. */
export function refill(holder: Element, ...content: Content[]): void {
  const fresh = el("div", content);
  if (fresh.innerHTML !== holder.innerHTML) fill(holder, [...fresh.childNodes]);
}

function identityOf(control: Element): string {
  return control.id || control.getAttribute("href") || `${control.tagName} ${control.textContent}`;
}

function nodesOf(content: Content): (Node | string)[] {
  if (content instanceof Node || typeof content === "string") return [content];
  return content ? content.flatMap(nodesOf) : [];
}
