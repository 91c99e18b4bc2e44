import { unlessAborted } from '../../lib/async/abort.ts';
import type { ToolsApi } from '../../sdk/index.ts';

const SEARCH_WAIT_MS = 5000;

/** Tools that are on their way, as from a server that is still connecting. */
export class ExpectedTools {
  readonly #pending = new Map<string, { settled: Promise<void>; since: number }>();

  readonly expect = (prefix: string, ready: Promise<void>): void => {
    const forget = (): void => {
      if (this.#pending.get(prefix)?.settled === settled) this.#pending.delete(prefix);
    };
    const settled: Promise<void> = ready.then(forget, forget);
    this.#pending.set(prefix, { settled, since: Date.now() });
  };

  prefixes(): string[] {
    return [...this.#pending.keys()];
  }

  waitFor(name: string, signal: AbortSignal): Promise<void> {
    return this.#waitWhile((prefix) => name.startsWith(prefix), signal);
  }

  readonly waitBriefly: ToolsApi['awaitExpected'] = async (signal, isAwaited = () => true) => {
    await this.#waitWhile(isAwaited, AbortSignal.any([signal, AbortSignal.timeout(SEARCH_WAIT_MS)]));
    return this.prefixes();
  };

  async #waitWhile(isAwaited: (prefix: string, isLate: boolean) => boolean, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const pending = [...this.#pending];
      if (!pending.some(([prefix, { since }]) => isAwaited(prefix, Date.now() - since >= SEARCH_WAIT_MS))) return;
      await unlessAborted(Promise.race(pending.map(([, { settled }]) => settled)), signal).catch(() => {});
    }
  }
}
