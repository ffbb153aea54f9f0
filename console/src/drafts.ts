// Keeps what the user has typed and not yet sent, while they look at other things in this tab.

const drafts = new Map<string, string>();

addEventListener("beforeunload", (event) => {
  if (drafts.size > 0) event.preventDefault();
});

/** Gives a field the draft that it was left with, if there is one, and keeps what is typed into it from now on. */
export function keptField<Field extends HTMLInputElement | HTMLTextAreaElement>(name: string, field: Field): Field {
  const unchanged = field.value;
  const keep = () => (field.value === unchanged ? drafts.delete(name) : drafts.set(name, field.value));
  field.value = drafts.get(name) ?? unchanged;
  keep();
  field.addEventListener("input", keep);
  return field;
}

export function hasDraft(name: string): boolean {
  return drafts.has(name);
}

export function sent(...names: string[]): void {
  for (const name of names) drafts.delete(name);
}
