// The address says which section is shown, and with which choices, so that each can be linked to.
import { type Parameters, query } from "./gateway.js";

export function link(section: string, parameters: Parameters = {}): string {
  return `#${section}?${query(parameters)}`;
}

/** Shows the section again, with new answers. */
export function reload(): void {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Goes to an address, and asks anew even if that is the present one. */
export function go(address: string): void {
  if (address === location.hash) reload();
  else location.hash = address;
}

export function numberIn(parameters: URLSearchParams, name: string): number | undefined {
  const text = parameters.get(name);
  return text ? Number(text) : undefined;
}
