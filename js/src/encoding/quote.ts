const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

// Controls, characters that draw nothing or turn the text around, and every space but the ordinary one.
const INVISIBLE = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Puts somebody's text into a sentence for people, so that it cannot pass for a part of that sentence. */
export function quote(text: string): string {
  return `"${escapeInvisible(text.replace(/["\\]/g, "\\$&"))}"`;
}

export function escapeInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) => {
    const code = character.codePointAt(0)?.toString(16) ?? "";
    return SHORT_ESCAPES[character] ?? (code.length > 4 ? `\\u{${code}}` : `\\u${code.padStart(4, "0")}`);
  });
}
