import { setTimeout as sleep } from "node:timers/promises";

/** Generous, because it is only reached by a test that fails. */
export const PATIENCE_MS = Number(process.env.AMDGCN_LS_PATIENCE_MS ?? 180_000);

/** Repeats `check` until it no longer throws. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await sleep(200);
    }
  }
}
