import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `look` gives something true, and gives that. A throw counts as "not yet". */
export async function until(what, look, withinMs = 90_000) {
  const giveUpAt = Date.now() + withinMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 1.5, 150)) {
    let cause;
    try {
      const found = await look();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > giveUpAt) throw new Error(`Gave up waiting until ${what}`, { cause });
    await sleep(pauseMs);
  }
}
