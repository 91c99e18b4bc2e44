import { once } from 'node:events';

const SEARCH_WAIT_MS = 5000;

/** Tools that are on their way, as from a server that is still connecting. */
export class ExpectedTools {
  readonly #pending = new Map<string, Promise<void>>();

  readonly expect = (prefix: string, ready: Promise<void>): void => {
    const forget = (): void => {
      if (this.#pending.get(prefix) === settled) this.#pending.delete(prefix);
    };
    const settled: Promise<void> = ready.then(forget, forget);
    this.#pending.set(prefix, settled);
  };

  prefixes(): string[] {
    return [...this.#pending.keys()];
  }

  async waitFor(name: string, signal: AbortSignal): Promise<void> {
    const matching = [...this.#pending].filter(([prefix]) => name.startsWith(prefix));
    await until(
      matching.map(([, ready]) => ready),
      signal,
    );
  }

  readonly waitBriefly = async (signal: AbortSignal): Promise<string[]> => {
    await until([...this.#pending.values()], AbortSignal.any([signal, AbortSignal.timeout(SEARCH_WAIT_MS)]));
    return this.prefixes();
  };
}

async function until(promises: Promise<void>[], signal: AbortSignal): Promise<void> {
  if (promises.length > 0 && !signal.aborted) await Promise.race([Promise.all(promises), once(signal, 'abort')]);
}
