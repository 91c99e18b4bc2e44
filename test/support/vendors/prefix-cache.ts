import { createHash } from 'node:crypto';

const MIN_TOKENS = 1024;
const STEP_TOKENS = 128;

/** An automatic prompt cache: a request reads the longest start that it shares with an earlier one. */
export class PrefixCache {
  readonly #seen = new Set<string>();

  /** Stores a prompt, and returns how many of its tokens were stored already. */
  read(parts: unknown[]): number {
    const hash = createHash('sha1');
    let shared = 0;
    for (const part of parts) {
      const json = JSON.stringify(part ?? null);
      const prefix = hash.update(json).copy().digest('hex');
      if (this.#seen.has(prefix)) shared += json.length / 4;
      this.#seen.add(prefix);
    }
    return shared < MIN_TOKENS ? 0 : Math.floor(shared / STEP_TOKENS) * STEP_TOKENS;
  }
}
