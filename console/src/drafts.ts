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

export function discard(name: string): void {
  drafts.delete(name);
}

/** Sends what the named fields hold. Then it forgets their drafts, except any that was typed on in the meantime. */
export async function sending<Result>(names: readonly string[], send: () => Promise<Result>): Promise<Result> {
  const sent = new Map(drafts);
  const result = await send();
  for (const name of names) if (drafts.get(name) === sent.get(name)) discard(name);
  return result;
}
