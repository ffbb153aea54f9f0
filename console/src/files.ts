// Takes files from the user, and hands files to them.
import { el } from "./dom.js";

export async function bytesOfFile(file: File): Promise<Uint8Array> {
  return new Uint8Array(await file.arrayBuffer());
}

/** Lets files be dropped on the label that holds a file input. */
export function acceptDrops(input: HTMLInputElement, take: (files: FileList) => void): void {
  const target = input.parentElement;
  if (!target) return;
  const over = (event: DragEvent, isOver: boolean) => {
    event.preventDefault();
    target.classList.toggle("over", isOver);
  };
  target.ondragover = (event) => over(event, true);
  target.ondragleave = (event) => over(event, false);
  target.ondrop = (event) => {
    over(event, false);
    if (event.dataTransfer) take(event.dataTransfer.files);
  };
}

/** Returns a file input that hands over what is chosen, even if that is the same file again. */
export function fileInput(id: string, take: (files: File[]) => void): HTMLInputElement {
  const input = el("input", { id, type: "file" });
  input.onchange = () => {
    take([...(input.files ?? [])]);
    input.value = "";
  };
  return input;
}

/** Saves a file, whose name is made of some words and an ending. */
export function download(words: readonly (string | number)[], ending: string, content: string | Uint8Array): void {
  const name = words
    .map((word) =>
      String(word)
        .replace(/[^\p{L}\p{N}._]+/gu, "-")
        .slice(-80),
    )
    .join("-");
  const href = URL.createObjectURL(
    new Blob([typeof content === "string" ? content : new Uint8Array(content)], { type: "application/octet-stream" }),
  );
  el("a", { href, download: name + ending }).click();
  URL.revokeObjectURL(href);
}
