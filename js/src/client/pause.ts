const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;

/** Waits before another attempt, and longer the more there have been. */
export function pause(attempts: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, Math.min(FIRST_PAUSE_MS * 1.3 ** attempts, LONGEST_PAUSE_MS)));
}
