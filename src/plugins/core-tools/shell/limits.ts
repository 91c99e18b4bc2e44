import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from './command-input.ts';

export function timeLimit(requestedMs: number | undefined): number {
  return requestedMs === undefined || requestedMs <= 0 ? DEFAULT_TIMEOUT_MS : Math.min(requestedMs, MAX_TIMEOUT_MS);
}

/** Waits for work that cannot reject, but no longer than the time and the signal allow. */
export function within<T>(work: Promise<T>, ms: number, signal: AbortSignal): Promise<T | 'timeout' | 'cancelled'> {
  return new Promise((resolve) => {
    const settle = (outcome: T | 'timeout' | 'cancelled'): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      resolve(outcome);
    };
    const cancel = (): void => settle('cancelled');
    const timer = setTimeout(() => settle('timeout'), ms);
    signal.addEventListener('abort', cancel);
    if (signal.aborted) cancel();
    void work.then(settle);
  });
}
