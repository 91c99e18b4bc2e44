import type { Workspace } from '../../../sdk/index.ts';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from './command-input.ts';

/** The variable is the one with which Claude Code's users give slow builds more time. */
export function timeLimit(requestedMs: number | undefined, env: Workspace['env']): number {
  const wanted = [requestedMs ?? 0, Number(env.BASH_DEFAULT_TIMEOUT_MS)].find((ms) => ms > 0);
  return Math.min(wanted ?? DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS);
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
